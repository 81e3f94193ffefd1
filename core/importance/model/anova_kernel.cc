#include "core/importance/model/anova_kernel.h"

namespace natgrad::importance {
namespace {

// Keeps the exponentials from becoming subnormal numbers, which are very slow.
constexpr double kGreatestDecay = 60;

}  // namespace

Eigen::ArrayXd Shape(Smoothness smoothness, const Eigen::ArrayXd& steps) {
  if (smoothness == Smoothness::kSmooth) return (-(0.5 * steps).min(kGreatestDecay)).exp();
  const Eigen::ArrayXd r = (3 * steps).sqrt().min(kGreatestDecay);
  return (1 + r) * (-r).exp();
}

Eigen::ArrayXd RelativeShapeSlope(Smoothness smoothness, const Eigen::ArrayXd& steps) {
  if (smoothness == Smoothness::kSmooth) return -steps;
  return -3 * steps / (1 + (3 * steps).sqrt());
}

Eigen::ArrayXd AnovaKernel::Factor(const Sites& sites, int coordinate, double value) const {
  Eigen::ArrayXd steps = metric.SquaredSteps(sites.col(coordinate), value, coordinate);
  steps *= metric.weights[coordinate];
  return 1 + shares[coordinate] * (Shape(smoothness, steps) - 1);
}

// The sites of a leeway or a contour agree in most coordinates, whose factors are computed once.
Eigen::MatrixXd AnovaKernel::Between(const Sites& left, const Sites& right) const {
  Eigen::ArrayXd common = Eigen::ArrayXd::Ones(left.rows());
  std::vector<int> varying;
  for (int i = 0; i < right.cols(); ++i) {
    if ((right.col(i).array() == right(0, i)).all()) {
      common *= Factor(left, i, right(0, i));
    } else {
      varying.push_back(i);
    }
  }
  Eigen::MatrixXd covariances(left.rows(), right.rows());
  for (int j = 0; j < right.rows(); ++j) {
    covariances.col(j) = common;
    for (const int i : varying) covariances.col(j).array() *= Factor(left, i, right(j, i));
  }
  return covariances;
}

}  // namespace natgrad::importance
