#include "core/model/smooth_solver.h"

#include <nlopt.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <utility>

#include "core/linear/kernels.h"

namespace natgrad {
namespace {

// Answers NLopt's callbacks, and keeps the best point: after a roundoff error NLopt's own answer
// may be any point.
class SolverRun {
 public:
  SolverRun(const SmoothProblem& problem, nlopt_algorithm algorithm, const Eigen::VectorXd& start)
      : problem_(problem),
        solver_(nlopt_create(algorithm, start.size()), nlopt_destroy),
        best_(start.cwiseMax(problem.lower).cwiseMin(problem.upper)) {}

  Eigen::VectorXd Solve() {
    nlopt_set_min_objective(solver_.get(), Objective, this);
    const Eigen::VectorXd tolerances =
        Eigen::VectorXd::Constant(problem_.constraint_count, problem_.tolerance);
    if (inequality_count() > 0) {
      nlopt_add_inequality_mconstraint(solver_.get(), inequality_count(), Inequalities, this,
                                       tolerances.data());
    }
    if (problem_.equality_count > 0) {
      nlopt_add_equality_mconstraint(solver_.get(), problem_.equality_count, Equalities, this,
                                     tolerances.data());
    }
    nlopt_set_lower_bounds(solver_.get(), problem_.lower.data());
    nlopt_set_upper_bounds(solver_.get(), problem_.upper.data());
    nlopt_set_maxeval(solver_.get(), problem_.max_evaluations);
    nlopt_set_xtol_abs1(solver_.get(), problem_.tolerance);
    nlopt_set_vector_storage(solver_.get(), kRememberedSteps);
    Eigen::VectorXd iterate = best_;
    double value = 0;
    nlopt_optimize(solver_.get(), iterate.data(), &value);
    return best_;
  }

 private:
  // The memory of L-BFGS, at a customary size. NLopt's default would clear 10 MB for each call.
  static constexpr int kRememberedSteps = 10;

  static double Objective(unsigned size, const double* x, double* gradient, void* self) {
    SolverRun& run = *static_cast<SolverRun*>(self);
    run.Evaluate(Eigen::VectorXd::Map(x, size));
    if (gradient != nullptr) std::ranges::copy(run.gradient_, gradient);
    return run.value_;
  }

  static void Inequalities(unsigned count, double* values, unsigned size, const double* x,
                           double* gradients, void* self) {
    SolverRun& run = *static_cast<SolverRun*>(self);
    run.Evaluate(Eigen::VectorXd::Map(x, size));
    run.CopyConstraints(0, count, values, gradients);
  }

  static void Equalities(unsigned count, double* values, unsigned size, const double* x,
                         double* gradients, void* self) {
    SolverRun& run = *static_cast<SolverRun*>(self);
    run.Evaluate(Eigen::VectorXd::Map(x, size));
    run.CopyConstraints(run.inequality_count(), count, values, gradients);
  }

  int inequality_count() const { return problem_.constraint_count - problem_.equality_count; }

  void CopyConstraints(int first, int count, double* values, double* gradients) const {
    std::ranges::copy(constraints_.segment(first, count), values);
    if (gradients == nullptr) return;
    std::copy_n(normals_.col(first).data(), normals_.rows() * count, gradients);
  }

  double WorstViolation() const {
    double worst = 0;
    for (int i = 0; i < problem_.constraint_count; ++i) {
      worst = std::max(worst, i < inequality_count() ? constraints_[i] : std::abs(constraints_[i]));
    }
    return worst;
  }

  void Evaluate(const Eigen::VectorXd& x) {
    if (stopped_ || (evaluations_ > 0 && x == latest_)) return;
    latest_ = x;
    gradient_.setZero(x.size());
    normals_.setZero(x.size(), problem_.constraint_count);
    constraints_.setZero(problem_.constraint_count);
    if (!x.allFinite()) return Stop();
    value_ = problem_.objective(x, gradient_);
    if (problem_.constraint_count > 0) constraints_ = problem_.constraints(x, normals_);
    if (!std::isfinite(value_ + gradient_.sum() + constraints_.sum() + normals_.sum())) {
      return Stop();
    }
    const std::pair rank(std::max(WorstViolation(), problem_.tolerance), value_);
    if (evaluations_ == 0 || rank < best_rank_) {
      best_ = x;
      best_rank_ = rank;
    }
    // L-BFGS looks at NLopt's own limit only between line searches.
    if (++evaluations_ >= problem_.max_evaluations) Stop();
  }

  void Stop() {
    value_ = best_rank_.second;
    gradient_.setZero();
    constraints_.setZero();
    normals_.setZero();
    stopped_ = true;
    nlopt_force_stop(solver_.get());
  }

  const SmoothProblem& problem_;
  const std::unique_ptr<nlopt_opt_s, decltype(&nlopt_destroy)> solver_;
  int evaluations_ = 0;
  bool stopped_ = false;

  // The latest point, and what was evaluated there.
  Eigen::VectorXd latest_;
  double value_ = 0;
  Eigen::VectorXd gradient_;
  Eigen::VectorXd constraints_;
  Eigen::MatrixXd normals_;

  Eigen::VectorXd best_;
  std::pair<double, double> best_rank_;  // The violation, then the value.
};

// The step of the forward differences that estimate the Hessian, for bounds about 2 apart.
constexpr double kDifferenceStep = 1e-4;
// Curvatures below this share of the greatest one are rounding error, and are raised to it.
constexpr double kLeastCurvatureShare = 1e-14;

// Returns the eigenvectors of the Hessian, scaled so that the objective has a curvature of 1 along
// each. They are shortened where the Newton step would be longer than the bounds are apart. The
// result is empty if the objective is flat or not finite.
Eigen::MatrixXd ValleyBasis(const SmoothFunction& objective, const Eigen::VectorXd& start,
                            const Eigen::VectorXd& gradient) {
  const int size = start.size();
  Eigen::MatrixXd hessian(size, size);
  for (int i = 0; i < size; ++i) {
    Eigen::VectorXd ahead = Eigen::VectorXd::Zero(size);
    objective(start + kDifferenceStep * Eigen::VectorXd::Unit(size, i), ahead);
    hessian.col(i) = (ahead - gradient) / kDifferenceStep;
  }
  if (!hessian.allFinite()) return {};
  Eigen::MatrixXd axes = (hessian + hessian.transpose()) / 2;
  Eigen::VectorXd curvatures = DiagonalizeInPlace(axes).cwiseAbs();
  curvatures = curvatures.cwiseMax(TransposedProduct(axes, gradient).cwiseAbs() / 2);
  if (!(curvatures.maxCoeff() > 0)) return {};
  curvatures = curvatures.cwiseMax(kLeastCurvatureShare * curvatures.maxCoeff());
  return axes * curvatures.cwiseSqrt().cwiseInverse().asDiagonal();
}

}  // namespace

Eigen::VectorXd MinimizeByLbfgs(const SmoothProblem& problem, const Eigen::VectorXd& start) {
  return SolverRun(problem, NLOPT_LD_LBFGS, start).Solve();
}

Eigen::VectorXd MinimizeBySlsqp(const SmoothProblem& problem, const Eigen::VectorXd& start) {
  return SolverRun(problem, NLOPT_LD_SLSQP, start).Solve();
}

// The new coordinates are scaled so that the Newton step is 1 long, and the bounds become linear
// constraints.
Eigen::VectorXd MinimizeInValley(const SmoothProblem& problem, const Eigen::VectorXd& start) {
  const int size = start.size();
  Eigen::VectorXd gradient = Eigen::VectorXd::Zero(size);
  const double at_start = problem.objective(start, gradient);
  Eigen::MatrixXd basis = ValleyBasis(problem.objective, start, gradient);
  const double decrement = basis.size() > 0 ? TransposedProduct(basis, gradient).norm() : 0;
  if (!(decrement > 0)) return start;
  basis *= decrement;

  const auto original = [&](const Eigen::VectorXd& y) -> Eigen::VectorXd {
    return start + Product(basis, y);
  };
  const int own = problem.constraint_count;
  const int equalities = problem.equality_count;
  const int inequalities = own - equalities;
  SmoothProblem valley = problem;
  valley.upper.setConstant(std::numeric_limits<double>::infinity());
  valley.lower = -valley.upper;
  valley.objective = [&](const Eigen::VectorXd& y, Eigen::VectorXd& slopes) {
    const double value = problem.objective(original(y), slopes);
    slopes = TransposedProduct(basis, slopes) / (decrement * decrement);
    return (value - at_start) / (decrement * decrement);
  };
  valley.constraint_count = own + 2 * size;
  valley.constraints = [&](const Eigen::VectorXd& y, Eigen::MatrixXd& normals) {
    const Eigen::VectorXd x = original(y);
    Eigen::VectorXd values(own + 2 * size);
    if (own > 0) {
      Eigen::MatrixXd own_normals(size, own);
      const Eigen::VectorXd own_values = problem.constraints(x, own_normals);
      own_normals = TransposedProduct(basis, own_normals);
      values.head(inequalities) = own_values.head(inequalities);
      values.tail(equalities) = own_values.tail(equalities);
      normals.leftCols(inequalities) = own_normals.leftCols(inequalities);
      normals.rightCols(equalities) = own_normals.rightCols(equalities);
    }
    values.segment(inequalities, 2 * size) << x - problem.upper, problem.lower - x;
    normals.middleCols(inequalities, 2 * size) << basis.transpose(), -basis.transpose();
    return values;
  };
  const Eigen::VectorXd best = original(MinimizeBySlsqp(valley, Eigen::VectorXd::Zero(size)));
  return best.cwiseMax(problem.lower).cwiseMin(problem.upper);
}

}  // namespace natgrad
