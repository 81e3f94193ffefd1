#include "server/spec/results/split_goal.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "server/spec/limits.h"
#include "server/spec/results/derived_metrics.h"

namespace natgrad::server {
namespace {

// Returns formulas whose greatest is the metric, or its negative. Returns none if the metric is not
// derived, or is its own only piece.
std::vector<Formula> PiecesOfMetric(const Space& space, const std::string& metric, bool negated,
                                    int limit) {
  const DerivedValues::Entry* entry = space.derived().Find(metric);
  if (entry == nullptr) return {};
  std::vector<Formula> pieces = (negated ? entry->formula.Negated() : entry->formula).Pieces(limit);
  if (pieces.size() == 1) pieces.clear();
  return pieces;
}

// Returns finite numbers whose greatest is exactly `whole`. The pieces as computed may miss it by a
// rounding error. A piece without a finite value does not decide the whole, and takes the least of
// the others' values.
std::vector<double> EvaluatePieces(const std::vector<Formula>& pieces, FormulaValues inputs,
                                   double whole) {
  std::vector<double> values;
  double least = whole;
  for (const Formula& piece : pieces) {
    values.push_back(piece.Evaluate(inputs).value_or(NAN));
    if (std::isfinite(values.back())) least = std::min(least, values.back());
  }
  for (double& value : values) value = std::isfinite(value) ? std::min(value, whole) : least;
  const double greatest = std::ranges::max(values);
  std::ranges::replace(values, greatest, whole);
  return values;
}

}  // namespace

SplitGoal::SplitGoal(Goal goal, Space space)
    : goal_(std::move(goal)),
      space_(std::move(space)),
      objective_(goal_.has_several_objectives()
                     ? std::vector<Formula>()
                     : PiecesOfMetric(space_, goal_.metric(), goal_.maximizes(), kMaxPieces)),
      has_pieces_(!objective_.empty()) {
  const auto derived_limits = std::ranges::count_if(goal_.constraints(), [&](const auto& range) {
    return space_.derived().Find(range.metric()) != nullptr;
  });
  const int limit =
      std::clamp<int>(kMaxConstraints / std::max<int>(derived_limits, 1), 1, kMaxPieces);
  for (const v1::Constraint& range : goal_.constraints()) {
    for (const bool lower : {true, false}) {
      if (!(lower ? range.has_lower() : range.has_upper())) continue;
      limits_.push_back(PiecesOfMetric(space_, range.metric(), lower, limit));
      has_pieces_ = has_pieces_ || !limits_.back().empty();
    }
  }
}

Outcome SplitGoal::OutcomeOf(const v1::Trial& trial, const Point& point) const {
  Outcome outcome = goal_.OutcomeOf(trial);
  if (!has_pieces_ || outcome.failed || outcome.stopped_early) return outcome;
  const DerivedMetrics derived(space_, point, trial.metrics());
  if (!objective_.empty()) {
    outcome.pieces = EvaluatePieces(objective_, derived.inputs(), outcome.value);
  }

  outcome.constraints.resize(trial.constraints_size());
  auto pieces = limits_.begin();
  const auto add_upper_limit = [&](double whole, double limit) {
    const std::vector<double> values =
        pieces->empty() ? std::vector{whole} : EvaluatePieces(*pieces, derived.inputs(), whole);
    for (const double value : values) outcome.constraints.push_back(FiniteDifference(value, limit));
    ++pieces;
  };
  for (const v1::Constraint& range : goal_.constraints()) {
    const double metric = trial.metrics().at(range.metric());
    if (range.has_lower()) add_upper_limit(-metric, -range.lower());
    if (range.has_upper()) add_upper_limit(metric, range.upper());
  }
  return outcome;
}

}  // namespace natgrad::server
