#include "core/incumbent/constraint_noise.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace natgrad {
namespace {

// sqrt(pi) / 2: the standard deviation of normal noise divided by the mean absolute difference of
// two draws.
constexpr double kDeviationPerDifference = 0.886;
// The length of the running mean. It is a heuristic: a longer one is steadier, but follows more
// slowly when the noise changes as the search moves.
constexpr int64_t kRememberedDifferences = 16;
// A margin is at most this share of the greatest slack seen. It must be below 1/2, so that the
// margins of a lower and an upper limit on one metric never meet. A constraint that is exactly zero
// whenever it holds therefore gets no margin.
constexpr double kGreatestShareOfSlack = 0.4;

}  // namespace

void ConstraintNoise::Observe(uint64_t hash, const Outcome& outcome, bool is_repeat) {
  if (outcome.failed) return;
  const std::vector<double>& constraints = outcome.constraints;
  half_deviations_.resize(constraints.size());
  greatest_slacks_.resize(constraints.size());
  if (outcome.feasible()) {
    for (size_t i = 0; i < constraints.size(); ++i) {
      greatest_slacks_[i] = std::max(greatest_slacks_[i], -constraints[i]);
    }
  }
  if (!is_repeat) return;
  if (hash == last_hash_ && last_constraints_.size() == constraints.size()) {
    const double weight = 1.0 / std::min(++differences_, kRememberedDifferences);
    for (size_t i = 0; i < constraints.size(); ++i) {
      const double half_difference = std::abs(constraints[i] / 2 - last_constraints_[i] / 2);
      half_deviations_[i] =
          std::lerp(half_deviations_[i], kDeviationPerDifference * half_difference, weight);
    }
  }
  last_hash_ = hash;
  last_constraints_ = constraints;
}

double ConstraintNoise::Clearance(const Outcome& outcome) const {
  double clearance = std::numeric_limits<double>::infinity();
  for (size_t i = 0; i < half_deviations_.size(); ++i) {
    if (half_deviations_[i] == 0) continue;
    clearance = std::min(clearance, -outcome.constraints[i] / 2 / half_deviations_[i]);
  }
  return clearance;
}

Outcome ConstraintNoise::Tightened(Outcome outcome, double deviations) const {
  if (outcome.failed) return outcome;
  for (size_t i = 0; i < half_deviations_.size(); ++i) {
    const double margin =
        std::min(2 * deviations * half_deviations_[i], kGreatestShareOfSlack * greatest_slacks_[i]);
    double& constraint = outcome.constraints[i];
    constraint = std::min(constraint + margin, std::numeric_limits<double>::max());
  }
  return outcome;
}

}  // namespace natgrad
