#include "server/spec/goal.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace natgrad::server {

Goal::Goal(const v1::Spec& spec)
    : objectives_(spec.objectives().begin(), spec.objectives().end()),
      derived_(spec.derived().contains(metric())),
      constraints_(spec.constraints().begin(), spec.constraints().end()) {}

std::vector<double> Goal::Thresholds() const {
  if (!has_several_objectives()) return {};
  std::vector<double> thresholds(objectives_.size(), std::numeric_limits<double>::infinity());
  for (size_t i = 0; i < objectives_.size(); ++i) {
    if (objectives_[i].has_threshold()) thresholds[i] = Orient(objectives_[i].threshold(), i);
  }
  return thresholds;
}

Outcome Goal::OutcomeOf(const v1::Trial& trial) const {
  if (trial.state() != v1::TRIAL_STATE_COMPLETED) return Outcome::Failure();
  if (trial.stopped_early()) {
    return {.value = trial.has_estimated_value() ? Orient(trial.estimated_value()) : NAN,
            .stopped_early = true};
  }
  Outcome outcome{.value = Orient(trial.value()),
                  .constraints = {trial.constraints().begin(), trial.constraints().end()}};
  for (size_t i = 1; i < objectives_.size(); ++i) {
    outcome.other_values.push_back(Orient(trial.metrics().at(objectives_[i].metric()), i));
  }
  for (const v1::Constraint& limits : constraints_) {
    const double metric = trial.metrics().at(limits.metric());
    if (limits.has_lower()) outcome.constraints.push_back(FiniteDifference(limits.lower(), metric));
    if (limits.has_upper()) outcome.constraints.push_back(FiniteDifference(metric, limits.upper()));
  }
  return outcome;
}

double FiniteDifference(double left, double right) {
  constexpr double kLargest = std::numeric_limits<double>::max();
  return std::clamp(left - right, -kLargest, kLargest);
}

}  // namespace natgrad::server
