#include "server/spec/goal.h"

#include <algorithm>
#include <limits>

namespace natgrad::server {

Goal::Goal(const v1::Spec& spec)
    : metric_(spec.objectives(0).metric()),
      maximize_(spec.objectives(0).direction() == v1::DIRECTION_MAXIMIZE),
      derived_(spec.derived().contains(metric_)),
      constraints_(spec.constraints().begin(), spec.constraints().end()) {}

Outcome Goal::OutcomeOf(const v1::Trial& trial) const {
  if (trial.state() != v1::TRIAL_STATE_COMPLETED) return Outcome::Failure();
  Outcome outcome{.value = Orient(trial.value()),
                  .constraints = {trial.constraints().begin(), trial.constraints().end()}};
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
