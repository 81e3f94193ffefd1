// Tells the two kinds of retracted trial apart.
#pragma once

#include "natgrad/v1/trial.pb.h"

namespace natgrad::server {

// Whether the trial was retracted before it had a result. Every result leaves a metric, a kind of
// failure or the mark of an early stop. BeforeRetraction must not be called for such a trial.
inline bool IsWithdrawnDesign(const v1::Trial& trial) {
  return trial.state() == v1::TRIAL_STATE_RETRACTED && trial.metrics().empty() &&
         !trial.stopped_early() && trial.failure_kind() == v1::FAILURE_KIND_UNSPECIFIED;
}

}  // namespace natgrad::server
