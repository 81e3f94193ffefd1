#pragma once

#include <algorithm>
#include <vector>

namespace natgrad {

// What evaluating a point gave. Every number is finite, and smaller values are better.
struct Outcome {
  static Outcome Failure() { return {.failed = true}; }

  double Violation() const {
    double sum = 0;
    for (const double constraint : constraints) sum += std::max(constraint, 0.0);
    return sum;
  }

  bool feasible() const { return !failed && Violation() == 0; }

  // Copies for an algorithm that keeps many outcomes. There may be 100,000 residuals, a gradient is
  // as large as a point, and there may be a thousand constraints. All rank as this one does.
  Outcome WithoutResiduals() const { return {value, constraints, failed, gradient}; }
  Outcome ValueAndConstraints() const { return {value, constraints, failed}; }
  Outcome ForRanking() const {
    Outcome brief{.value = value, .failed = failed};
    if (const double violation = Violation(); violation > 0) brief.constraints = {violation};
    return brief;
  }

  template <typename Archive>
  void Transfer(Archive& archive) {
    archive(value, constraints, failed, gradient, residuals);
  }

  double value = 0;
  // Each holds when <= 0. All successes of one problem have the same number.
  std::vector<double> constraints = {};
  // The point cannot be evaluated, and the other fields mean nothing.
  bool failed = false;
  // Of the value, along each number of the point. Empty unless the evaluation gave it.
  std::vector<double> gradient = {};
  // If there are any, the value is the sum of their squares.
  std::vector<double> residuals = {};
};

// Feasible outcomes by value, then infeasible ones by violation, then failures.
inline bool RanksBefore(const Outcome& left, const Outcome& right) {
  if (left.failed || right.failed) return !left.failed;
  const double left_violation = left.Violation();
  const double right_violation = right.Violation();
  if (left_violation != right_violation) return left_violation < right_violation;
  return left.value < right.value;
}

}  // namespace natgrad
