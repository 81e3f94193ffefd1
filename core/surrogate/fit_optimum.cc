#include "core/surrogate/fit_optimum.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/surrogate/quadratic_program.h"

namespace natgrad {
namespace {

constexpr int kConstrainedSteps = 6;
constexpr int kMaxDampings = 12;

// Over the last `free` whitened coordinates, which leave the fixed coordinates at zero.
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

  // Damping pulls toward the origin, and grows until the step is within the radius.
  bool Step() {
    const QuadraticProgram undamped = Linearize();
    QuadraticProgram program = undamped;
    const double least_damping = 0.05 * undamped.gradient.norm() / radius_;
    for (int attempt = 0; attempt < kMaxDampings; ++attempt) {
      const std::optional<ProgramSolution> step = Solve(program);
      if (step && (u_.tail(free_) + step->point).norm() <= radius_) {
        u_.tail(free_) += step->point;
        output_weights_.tail(limits_.margins.size()).setZero();
        for (int i = 0; i < near_outputs_.size(); ++i) {
          output_weights_[near_outputs_[i]] = step->multipliers[i];
        }
        return true;
      }
      const double damping = least_damping * std::pow(4, attempt);
      program.hessian.diagonal() = undamped.hessian.diagonal().array() + damping;
      program.gradient = undamped.gradient + damping * u_.tail(free_);
    }
    return false;
  }

 private:
  // Leaves out the constraints and bounds that no step within the radius can reach.
  QuadraticProgram Linearize() {
    const Eigen::VectorXd values = fit_.Values(u_);
    const Eigen::MatrixXd gradients = fit_.Gradients(u_).bottomRows(free_);
    std::vector<Eigen::VectorXd> normals;
    std::vector<double> slacks;
    const auto add = [&](const Eigen::VectorXd& normal, double slack) {
      if (!(slack < 2 * radius_ * normal.norm()) || normal.isZero(0)) return false;
      normals.push_back(normal);
      slacks.push_back(slack);
      return true;
    };
    near_outputs_.clear();
    for (int i = 1; i < values.size(); ++i) {
      if (add(gradients.col(i), -values[i] - limits_.margins[i - 1])) near_outputs_.push_back(i);
    }
    const Eigen::VectorXd x = offset();
    for (int i = limits_.fixed; i < x.size(); ++i) {
      const Eigen::VectorXd normal = fit_.basis().row(i).tail(free_);
      add(normal, limits_.greatest[i] - x[i]);
      add(-normal, x[i] - limits_.least[i]);
    }

    QuadraticProgram program{fit_.HessianOfSum(output_weights_).bottomRightCorner(free_, free_),
                             gradients.col(0), Eigen::MatrixXd(free_, normals.size()),
                             Eigen::VectorXd::Map(slacks.data(), slacks.size())};
    for (int i = 0; i < normals.size(); ++i) program.normals.col(i) = normals[i];
    return program;
  }

  const QuadraticFit& fit_;
  const OffsetLimits& limits_;
  const int free_;
  const double radius_;
  Eigen::VectorXd u_;
  Eigen::VectorXd output_weights_;  // Of the Lagrangian.
  std::vector<int> near_outputs_;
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
