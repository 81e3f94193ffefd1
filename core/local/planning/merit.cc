#include "core/local/planning/merit.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace natgrad {
namespace {

// Keeps a violation finite when a constraint's spread is tiny.
constexpr double kGreatestScaledConstraint = 1e12;

// While nothing is feasible, violations weigh this many times more.
constexpr double kPenaltyFactorUntilFeasible = 3;

}  // namespace

Merit::Merit(std::span<const StepResult* const> usable, double penalty)
    : any_feasible_(std::ranges::any_of(usable, &Outcome::feasible, &StepResult::outcome)),
      penalty_(any_feasible_ ? penalty : kPenaltyFactorUntilFeasible * penalty) {
  Eigen::VectorXd column(usable.size());
  for (int i = 0; i < usable.size(); ++i) column[i] = usable[i]->outcome.value;
  value_units_ = OutputUnits(column);
  for (int j = 0; j < usable.front()->outcome.constraints.size(); ++j) {
    for (int i = 0; i < usable.size(); ++i) column[i] = usable[i]->outcome.constraints[j];
    constraint_spreads_.push_back(OutputUnits(column).spread());
  }
}

double Merit::operator()(const Outcome& outcome) const {
  return std::asinh(value_units_.Apply(outcome.value)) + penalty_ * Violation(outcome);
}

double Merit::Violation(const Outcome& outcome) const {
  double squares = 0;
  for (int j = 0; j < constraint_spreads_.size(); ++j) {
    if (outcome.constraints[j] <= 0) continue;
    const double scaled = outcome.constraints[j] / constraint_spreads_[j];
    squares += std::pow(std::asinh(std::min(scaled, kGreatestScaledConstraint)), 2);
  }
  return std::sqrt(squares);
}

std::vector<const StepResult*> SortedByMerit(std::span<const StepResult* const> results,
                                             const Merit& merit) {
  std::vector<std::pair<double, const StepResult*>> ranked;
  for (const StepResult* result : results) ranked.emplace_back(merit(result->outcome), result);
  std::ranges::stable_sort(ranked, [](const auto& left, const auto& right) {
    // Values that differ only in their last digits may have the same merit.
    if (left.first != right.first) return left.first < right.first;
    return RanksBefore(left.second->outcome, right.second->outcome);
  });
  std::vector<const StepResult*> sorted;
  sorted.reserve(ranked.size());
  for (const auto& [unused, result] : ranked) sorted.push_back(result);
  return sorted;
}

}  // namespace natgrad
