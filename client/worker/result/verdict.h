#pragma once

#include <string>

#include "client/worker/runner.h"

namespace natgrad::worker {

struct Verdict {
  // A success, a failure or an interruption. An interruption is `killed` if a signal from outside
  // ended the simulation; any other asks for another try.
  v1::Result result;
  // Why metrics are missing; of a success, only such as the goal does not need. Empty: none is.
  std::string missing_metrics;
};

Verdict Judge(const Simulator& simulator, const v1::Trial& trial, const Simulation& simulation);

}  // namespace natgrad::worker
