#include "core/model/secant_model.h"

namespace natgrad {
namespace {

// An update keeps at least this share of the curvature along its step. Powell's value is 0.2. This
// smaller one is a heuristic, which corrects a poor first Hessian sooner.
constexpr double kLeastCurvatureKept = 0.05;

}  // namespace

// Follows Nocedal and Wright, "Numerical Optimization", second edition.
SecantModel::SecantModel(const Eigen::MatrixXd& offsets, const Eigen::MatrixXd& gradients,
                         double first_step)
    : gradient_(gradients.rightCols<1>()) {
  const int last = offsets.cols() - 1;
  const auto step = [&](int i) { return (offsets.col(i + 1) - offsets.col(i)).eval(); };
  const auto change = [&](int i) { return (gradients.col(i + 1) - gradients.col(i)).eval(); };

  // The first Hessian is a multiple of the identity: |y| / |s|, for the latest step s whose change
  // of gradient y shows a positive curvature. That is the geometric mean of the two usual scalings,
  // y'y / s'y and s'y / s's.
  double curvature = gradient_.norm() / first_step;
  for (int i = 0; i < last; ++i) {
    if (const double along = step(i).dot(change(i)); along > 0) {
      curvature = change(i).norm() / step(i).norm();
    }
  }
  hessian_ = curvature * Eigen::MatrixXd::Identity(offsets.rows(), offsets.rows());
  for (int i = 0; i < last; ++i) Learn(step(i), change(i));
}

// Powell's damped BFGS update (Procedure 18.2), which keeps the Hessian positive definite. `trust`
// is the book's theta, and `damped` its r.
void SecantModel::Learn(const Eigen::VectorXd& step, const Eigen::VectorXd& gradient_change) {
  const Eigen::VectorXd expected = hessian_ * step;
  const double expected_along = step.dot(expected);
  if (!(expected_along > 0)) return;
  const double along = step.dot(gradient_change);
  const double trust = along >= kLeastCurvatureKept * expected_along
                           ? 1
                           : (1 - kLeastCurvatureKept) * expected_along / (expected_along - along);
  const Eigen::VectorXd damped = trust * gradient_change + (1 - trust) * expected;
  hessian_ += damped * damped.transpose() / step.dot(damped) -
              expected * expected.transpose() / expected_along;
}

double SecantModel::Change(const Eigen::VectorXd& offset, Eigen::VectorXd* gradient) const {
  const Eigen::VectorXd bend = hessian_ * offset;
  if (gradient != nullptr) *gradient = gradient_ + bend;
  return offset.dot(gradient_ + bend / 2);
}

}  // namespace natgrad
