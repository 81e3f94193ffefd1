// Turns a trial with a result into a retracted one, and back.
#pragma once

#include <string>

#include "natgrad/v1/trial.pb.h"
#include "server/spec/goal.h"

namespace natgrad::server {

// The trial must be completed or failed.
inline void MarkRetracted(const std::string& reason, v1::Trial& trial) {
  trial.set_state(v1::TRIAL_STATE_RETRACTED);
  trial.set_reason(reason);
  trial.clear_value();
  trial.clear_feasible();
}

// Returns the state that a retracted trial had, or any other trial's own state. Only a failure has
// a kind of failure.
inline v1::TrialState StateOfResult(const v1::Trial& trial) {
  if (trial.state() != v1::TRIAL_STATE_RETRACTED) return trial.state();
  const bool failed = trial.failure_kind() != v1::FAILURE_KIND_UNSPECIFIED;
  return failed ? v1::TRIAL_STATE_FAILED : v1::TRIAL_STATE_COMPLETED;
}

// Returns a retracted trial with the result that it had, and any other trial as it is. The reason
// of a failure is not restored.
inline v1::Trial BeforeRetraction(const Goal& goal, v1::Trial trial) {
  if (trial.state() != v1::TRIAL_STATE_RETRACTED) return trial;
  trial.clear_reason();
  trial.set_state(StateOfResult(trial));
  if (trial.state() == v1::TRIAL_STATE_FAILED || trial.stopped_early()) return trial;
  trial.set_value(trial.metrics().at(goal.metric()));
  trial.set_feasible(goal.OutcomeOf(trial).feasible());
  return trial;
}

}  // namespace natgrad::server
