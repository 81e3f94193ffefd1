// Decides whether a finished simulation succeeded, failed or must be run again.
#pragma once

#include <string>

#include "client/worker/runner.h"

namespace natgrad::worker {

struct Verdict {
  // A success, an early stop, a failure or an interruption. An interruption is `killed` if a signal
  // from outside ended the simulation; any other asks for another try.
  v1::Result result;
  // A line for each metric that could not be read, with the reason. A success can lack only metrics
  // that the goal does not need.
  std::string missing_metrics;
};

Verdict Judge(const Simulator& simulator, const v1::Trial& trial, const Simulation& simulation);

// The derived values that the server will add to this result.
client::Metrics DerivedValuesOf(const Simulator& simulator, const v1::Trial& trial,
                                const v1::Result& result);

}  // namespace natgrad::worker
