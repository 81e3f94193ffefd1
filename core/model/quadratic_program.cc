#include "core/model/quadratic_program.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "core/linear/kernels.h"

namespace natgrad {
namespace {

// Added to the unit diagonal of the dual's Hessian. It keeps the multipliers finite where
// constraints are linearly dependent.
constexpr double kDualRidge = 1e-12;
// A slope below this share of the sum of x is rounding error, and frees no variable.
constexpr double kSlopeTolerance = 1e-14;

// The inner loop of NNLS. Moves the free elements of x toward their unconstrained minimum. An
// element that reaches zero on the way is fixed there, and the others go on.
void DescendFreely(const Eigen::MatrixXd& hessian, const Eigen::VectorXd& pull,
                   std::vector<int>& free, Eigen::VectorXd& x) {
  while (!free.empty()) {
    const Eigen::Map<const Eigen::VectorXi> indices(free.data(), std::ssize(free));
    Eigen::MatrixXd factor = hessian(indices, indices);
    if (!FactorInPlace(factor)) return;
    Eigen::MatrixXd goal = pull(indices);
    SolveFactored(factor, goal);
    double share = 1;
    int blocking = -1;
    for (int i = 0; i < goal.size(); ++i) {
      if (goal(i) >= 0) continue;
      const double reach = x[free[i]] / (x[free[i]] - goal(i));
      if (reach > share) continue;
      share = reach;
      blocking = i;
    }
    for (int i = 0; i < goal.size(); ++i) {
      x[free[i]] = std::max(0.0, x[free[i]] + share * (goal(i) - x[free[i]]));
    }
    if (blocking < 0) return;
    x[free[blocking]] = 0;
    free.erase(free.begin() + blocking);
  }
}

}  // namespace

Eigen::VectorXd MinimizeNonNegative(const Eigen::MatrixXd& hessian, const Eigen::VectorXd& pull,
                                    Eigen::VectorXd start) {
  Eigen::VectorXd x = std::move(start);
  std::vector<int> free;
  for (int i = 0; i < x.size(); ++i) {
    if (x[i] > 0) free.push_back(i);
  }
  DescendFreely(hessian, pull, free, x);
  // The rounds are limited, since rounding can make the method cycle.
  for (int round = 0; round < 2 * x.size(); ++round) {
    Eigen::VectorXd descent = pull - hessian.lazyProduct(x);
    for (const int i : free) descent[i] = 0;
    int steepest = 0;
    if (descent.maxCoeff(&steepest) <= kSlopeTolerance * x.sum()) break;
    free.push_back(steepest);
    DescendFreely(hessian, pull, free, x);
    if (x[steepest] == 0) break;
  }
  return x;
}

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
  Eigen::MatrixXd scaled_gram = scales.asDiagonal() * gram * scales.asDiagonal();
  scaled_gram.diagonal().array() += kDualRidge;
  const Eigen::VectorXd multipliers = scales.cwiseProduct(MinimizeNonNegative(
      scaled_gram, scales.cwiseProduct(excess), Eigen::VectorXd::Zero(excess.size())));
  return ProgramSolution{free_minimum - Product(pushes, multipliers), multipliers};
}

}  // namespace natgrad
