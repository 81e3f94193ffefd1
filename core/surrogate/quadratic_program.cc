#include "core/surrogate/quadratic_program.h"

#include <algorithm>
#include <vector>

#include "core/linear/kernels.h"

namespace natgrad {
namespace {

// The x >= 0 that minimizes x' gram x / 2 - excess' x, where gram has a unit diagonal.
Eigen::VectorXd NonnegativeMinimum(const Eigen::MatrixXd& gram, const Eigen::VectorXd& excess) {
  Eigen::VectorXd x = Eigen::VectorXd::Zero(excess.size());
  std::vector<int> active;
  bool settled = true;
  for (int change = 0; change < kMaxActiveSetChanges && x.size() > 0; ++change) {
    if (settled) {
      Eigen::VectorXd remaining = excess - gram * x;
      for (const int index : active) remaining[index] = 0;
      int worst = 0;
      if (remaining.maxCoeff(&worst) <= 1e-13 * excess.maxCoeff() || excess.maxCoeff() <= 0) break;
      active.push_back(worst);
    }
    const Eigen::Map<const Eigen::VectorXi> indices(active.data(), active.size());
    Eigen::MatrixXd factor = gram(indices, indices);
    factor.diagonal().array() += 1e-12;
    Eigen::MatrixXd goal = excess(indices);
    if (!FactorInPlace(factor)) break;
    SolveFactored(factor, goal);

    // Go toward the goal until an element reaches zero, and drop that one.
    double share = 1;
    int blocking = -1;
    for (int i = 0; i < active.size(); ++i) {
      if (goal(i) >= 0 || x[active[i]] >= share * (x[active[i]] - goal(i))) continue;
      share = x[active[i]] / (x[active[i]] - goal(i));
      blocking = i;
    }
    for (int i = 0; i < active.size(); ++i) x[active[i]] += share * (goal(i) - x[active[i]]);
    if (blocking >= 0) {
      x[active[blocking]] = 0;
      active.erase(active.begin() + blocking);
    }
    settled = blocking < 0 || active.empty();
  }
  return x;
}

}  // namespace

// With H the Hessian and A the normals, x = -inverse(H) (gradient + A multipliers).
std::optional<ProgramSolution> Solve(const QuadraticProgram& program) {
  Eigen::MatrixXd factor = program.hessian;
  if (!FactorInPlace(factor)) return std::nullopt;
  Eigen::MatrixXd free_minimum = -program.gradient;
  SolveFactored(factor, free_minimum);
  Eigen::MatrixXd pushes = program.normals;
  SolveFactored(factor, pushes);

  const Eigen::MatrixXd gram = TransposedProduct(program.normals, pushes);
  const Eigen::VectorXd scales = gram.diagonal().cwiseMax(1e-300).cwiseSqrt().cwiseInverse();
  const Eigen::VectorXd excess = TransposedProduct(program.normals, free_minimum) - program.limits;
  const Eigen::VectorXd multipliers = scales.cwiseProduct(NonnegativeMinimum(
      scales.asDiagonal() * gram * scales.asDiagonal(), scales.cwiseProduct(excess)));
  return ProgramSolution{free_minimum - Product(pushes, multipliers), multipliers};
}

}  // namespace natgrad
