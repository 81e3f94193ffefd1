#include "core/incumbent/pooled_results.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/incumbent/running_mean.h"
#include "core/support/archive.h"
#include "core/support/stable_hash.h"

namespace natgrad {

namespace {

// The hypotheses of the sequential tests. They define what "reliable" means in this project, and
// are not tuned. An unreliable point is feasible, or succeeds, half of the time.
constexpr double kUnreliableRate = 0.5;
constexpr double kFeasibleRate = 0.9;
constexpr double kViolationRate = 0.1;
constexpr double kSuccessRate = 0.8;
constexpr double kFailureRate = 0.2;
// Lies below kFeasibleRate, so that a reliable point with one unlucky result is not dropped.
constexpr double kLeastFeasibleShare = 0.8;

}  // namespace

void PooledResults::Add(int64_t result_id, const Outcome& outcome) {
  ++results;
  if (outcome.failed) return;
  if (outcome.feasible()) {
    id = feasible_results++ == 0 ? result_id : std::min(id, result_id);
  } else if (feasible_results == 0) {
    id = std::min(id, result_id);
  }
  if (++values == 1) {
    first_value = outcome.value;
    first_constraints = HashOfConstraints(outcome);
  }
  AddToRunningMean(outcome.value, values, mean, half_deviation);
}

std::optional<double> PooledResults::StandardError() const {
  if (values < 2) return std::nullopt;
  return StandardErrorOfMean(values, half_deviation);
}

double PooledResults::EvidenceBelow(double limit, double least_half_deviation) const {
  const double k = repeats();
  // The distance from the repeats' mean up to the limit, divided by 4 so that it cannot overflow.
  const double quarter_lead = (limit / 4 - mean / 4) - (mean / 4 - first_value / 4) / k;
  if (quarter_lead < 0) return -1;
  if (half_deviation == 0) return std::numeric_limits<double>::infinity();
  // t / sqrt(k)
  const double lead_in_deviations =
      2 * (quarter_lead / std::max(half_deviation, least_half_deviation));
  return k * std::log1p(lead_in_deviations * lead_in_deviations);
}

bool PooledResults::MostlyKeepsConstraints() const {
  return feasible_results >= kLeastFeasibleShare * values;
}

double PooledResults::EvidenceOfFeasibility() const {
  return (feasible_results - 1) * std::log(kFeasibleRate / kUnreliableRate) +
         (values - feasible_results) * std::log(kViolationRate / kUnreliableRate);
}

double PooledResults::EvidenceOfSuccess() const {
  return repeats() * std::log(kSuccessRate / kUnreliableRate) +
         failures() * std::log(kFailureRate / kUnreliableRate);
}

void PooledResults::Transfer(Archive& archive) {
  archive(id, results, values, feasible_results, first_constraints, first_value, mean,
          half_deviation);
}

uint32_t HashOfConstraints(const Outcome& outcome) { return StableHash(outcome.constraints); }

}  // namespace natgrad
