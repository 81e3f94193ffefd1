#include "core/model/surrogate/fit_optimum.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/model/quadratic_program.h"

namespace natgrad {
namespace {

// These constants are heuristics with no recorded tuning. They trade the accuracy of the optimum
// against the time to find it.
//
// The number of SQP steps under constraints. Without constraints, one step is enough.
constexpr int kConstrainedSteps = 6;
// The damping starts at a share of |gradient| / radius, and grows by a factor with each attempt.
constexpr int kMaxDampings = 12;
constexpr double kFirstDampingShare = 0.05;
constexpr int kDampingGrowth = 4;
// The most constraints and bounds in one step, which bounds its work. One that is left out and then
// violated is among the nearest in the next step.
constexpr size_t kMaxStepConstraints = 120;

// The SQP iteration. It moves only the last `free` whitened coordinates, which leave the fixed
// coordinates at zero.
class OptimumSearch {
 public:
  OptimumSearch(const QuadraticFit& fit, const OffsetLimits& limits, int free)
      : fit_(fit),
        limits_(limits),
        free_(free),
        radius_(limits.radius * std::sqrt(free)),
        u_(Eigen::VectorXd::Zero(fit.basis().cols())),
        output_weights_(Eigen::VectorXd::Unit(fit.outputs(), 0)) {}

  Eigen::VectorXd offset() const { return fit_.basis() * u_; }

  // Takes one step, and returns whether it found one. As in the method of Levenberg and Marquardt,
  // a damping term pulls toward the origin, and grows until the new point is within the radius.
  bool Step() {
    const QuadraticProgram undamped = Linearize();
    QuadraticProgram program = undamped;
    const double least_damping = kFirstDampingShare * undamped.gradient.norm() / radius_;
    for (int attempt = 0; attempt < kMaxDampings; ++attempt) {
      const std::optional<ProgramSolution> step = Solve(program);
      if (step && (u_.tail(free_) + step->point).norm() <= radius_) {
        u_.tail(free_) += step->point;
        output_weights_.tail(limits_.margins.size()).setZero();
        for (int i = 0; i < near_.size(); ++i) {
          if (near_[i].output) output_weights_[*near_[i].output] = step->multipliers[i];
        }
        return true;
      }
      const double damping = least_damping * std::pow(kDampingGrowth, attempt);
      program.hessian.diagonal() = undamped.hessian.diagonal().array() + damping;
      program.gradient = undamped.gradient + damping * u_.tail(free_);
    }
    return false;
  }

 private:
  // A linearized constraint or bound: normal' step <= slack.
  struct LinearLimit {
    Eigen::VectorXd normal;
    double slack;
    double distance;            // Negative if the limit is broken.
    std::optional<int> output;  // None for a bound.
  };

  // Keeps the nearest constraints and bounds that a step within the radius can reach.
  void FindNearLimits(const Eigen::MatrixXd& gradients) {
    near_.clear();
    const auto add = [&](const Eigen::VectorXd& normal, double slack, std::optional<int> output) {
      const double distance = slack / normal.norm();
      if (distance < 2 * radius_ && !normal.isZero(0)) {
        near_.push_back({normal, slack, distance, output});
      }
    };
    const Eigen::VectorXd values = fit_.Values(u_);
    for (int i = 1; i < values.size(); ++i) {
      add(gradients.col(i), -values[i] - limits_.margins[i - 1], i);
    }
    const Eigen::VectorXd x = offset();
    for (int i = limits_.fixed; i < x.size(); ++i) {
      const Eigen::VectorXd normal = fit_.basis().row(i).tail(free_);
      add(normal, limits_.greatest[i] - x[i], std::nullopt);
      add(-normal, x[i] - limits_.least[i], std::nullopt);
    }
    if (near_.size() <= kMaxStepConstraints) return;
    std::ranges::stable_sort(near_, {}, &LinearLimit::distance);
    near_.erase(near_.begin() + kMaxStepConstraints, near_.end());
  }

  QuadraticProgram Linearize() {
    const Eigen::MatrixXd gradients = fit_.Gradients(u_).bottomRows(free_);
    FindNearLimits(gradients);
    QuadraticProgram program{fit_.HessianOfSum(output_weights_).bottomRightCorner(free_, free_),
                             gradients.col(0), Eigen::MatrixXd(free_, near_.size()),
                             Eigen::VectorXd(near_.size())};
    for (int i = 0; i < near_.size(); ++i) {
      program.normals.col(i) = near_[i].normal;
      program.limits[i] = near_[i].slack;
    }
    return program;
  }

  const QuadraticFit& fit_;
  const OffsetLimits& limits_;
  const int free_;
  const double radius_;
  Eigen::VectorXd u_;
  Eigen::VectorXd output_weights_;  // The outputs' weights in the Lagrangian.
  std::vector<LinearLimit> near_;   // The limits of the last linearization.
};

}  // namespace

std::optional<Eigen::VectorXd> OptimalOffset(const QuadraticFit& fit, const OffsetLimits& limits) {
  const int free = (fit.basis().topRows(limits.fixed).array() == 0).colwise().all().count();
  if (free == 0) return std::nullopt;
  OptimumSearch search(fit, limits, free);
  for (int left = fit.outputs() > 1 ? kConstrainedSteps : 1; left > 0; --left) {
    if (!search.Step()) return std::nullopt;
  }
  return search.offset();
}

}  // namespace natgrad
