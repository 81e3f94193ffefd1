#include "core/gaussian/constraints/nonnegative.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "core/linear/kernels.h"

namespace natgrad {
namespace {

// Moves the free elements of x towards their minimum, and fixes at zero each that gets there first.
void DescendFreely(const Eigen::MatrixXd& hessian, const Eigen::VectorXd& pull,
                   std::vector<int>& free, Eigen::VectorXd& x) {
  while (!free.empty()) {
    Eigen::VectorXd goal = pull(free);
    if (!SolveSquare(hessian(free, free), goal)) return;
    double share = 1;
    int blocking = -1;
    for (int i = 0; i < goal.size(); ++i) {
      if (goal[i] >= 0) continue;
      const double reach = x[free[i]] / (x[free[i]] - goal[i]);
      if (reach > share) continue;
      share = reach;
      blocking = i;
    }
    for (int i = 0; i < goal.size(); ++i) {
      x[free[i]] = std::max(0.0, x[free[i]] + share * (goal[i] - x[free[i]]));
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
  // Rounding can make the method cycle.
  for (int round = 0; round < 2 * x.size(); ++round) {
    Eigen::VectorXd descent = pull - hessian.lazyProduct(x);
    for (const int i : free) descent[i] = 0;
    int steepest = 0;
    if (descent.maxCoeff(&steepest) <= 1e-14 * x.sum()) break;
    free.push_back(steepest);
    DescendFreely(hessian, pull, free, x);
    if (x[steepest] == 0) break;
  }
  return x;
}

}  // namespace natgrad
