// The result of one evaluation, and the order in which results rank.
#pragma once

#include <algorithm>
#include <vector>

namespace natgrad {

// Every number in an outcome is finite, and smaller values are better.
struct Outcome {
  static Outcome Failure() { return {.failed = true}; }

  // The sum of the amounts by which constraints are violated.
  double Violation() const {
    double sum = 0;
    for (const double constraint : constraints) sum += std::max(constraint, 0.0);
    return sum;
  }

  bool feasible() const { return !failed && Violation() == 0; }

  // All objectives: the value, and then the other values.
  std::vector<double> Values() const {
    std::vector<double> values = {value};
    values.insert(values.end(), other_values.begin(), other_values.end());
    return values;
  }

  // Whether both have failed, or have the same objectives and constraints.
  bool HasSameNumbers(const Outcome& other) const {
    if (failed || other.failed) return failed == other.failed;
    return value == other.value && other_values == other.other_values &&
           constraints == other.constraints;
  }

  // Smaller copies, for an algorithm that keeps many outcomes: there may be 100,000 residuals and a
  // thousand constraints, and a gradient is as large as a point. Each copy ranks as the original
  // does. ForRanking replaces the constraints by their total violation.
  Outcome WithoutResiduals() const {
    Outcome brief = ValueAndConstraints();
    brief.gradient = gradient;
    return brief;
  }
  Outcome ValueAndConstraints() const {
    return {.value = value,
            .constraints = constraints,
            .failed = failed,
            .other_values = other_values,
            .stopped_early = stopped_early};
  }
  Outcome ForRanking() const {
    Outcome brief{.value = value,
                  .failed = failed,
                  .other_values = other_values,
                  .stopped_early = stopped_early};
    if (const double violation = Violation(); violation > 0) brief.constraints = {violation};
    return brief;
  }

  template <typename Archive>
  void Transfer(Archive& archive) {
    archive(value, constraints, failed, gradient, residuals, pieces, other_values, stopped_early);
  }

  double value = 0;
  // A constraint holds when its number is <= 0. All successful outcomes of one problem have the
  // same number of constraints.
  std::vector<double> constraints = {};
  // If true, the point could not be evaluated, and the other fields mean nothing.
  bool failed = false;
  // The derivative of the value with respect to each number of the point. Empty unless the
  // evaluation gave it.
  std::vector<double> gradient = {};
  // The residuals of a least-squares problem, whose value is the sum of their squares. Otherwise
  // empty.
  std::vector<double> residuals = {};
  // If the value is known to be the greatest of several smooth quantities, such as the power at
  // each corner, those quantities. Otherwise empty. The smaller copies leave them out.
  std::vector<double> pieces = {};
  // With several objectives, `value` is the first, and these are the others. Otherwise empty.
  std::vector<double> other_values = {};
  // If true, the evaluation was cut short as hopeless. The value is then a guess, or NaN if there
  // is none, and no other number is known. Algorithms get it through WithStoppedResults.
  bool stopped_early = false;
};

// Whether `left` is strictly better. Feasible outcomes rank first, by value. Infeasible ones
// follow, by violation and then by value. Failures rank last, and tie with each other. Other values
// break ties in the value, so an outcome never ranks before one that dominates it.
inline bool RanksBefore(const Outcome& left, const Outcome& right) {
  if (left.failed || right.failed) return !left.failed;
  const double left_violation = left.Violation();
  const double right_violation = right.Violation();
  if (left_violation != right_violation) return left_violation < right_violation;
  if (left.value != right.value) return left.value < right.value;
  return left.other_values < right.other_values;
}

}  // namespace natgrad
