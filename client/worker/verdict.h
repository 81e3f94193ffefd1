#pragma once

#include "client/worker/runner.h"

namespace natgrad::worker {

// A success, a failure or, if the simulation is to be tried again, an interruption.
v1::Result Judge(const Simulator& simulator, const v1::Trial& trial, const Simulation& simulation);

}  // namespace natgrad::worker
