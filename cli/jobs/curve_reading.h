// Tells what a job's `progress` has read of one simulation, for `rerun` and `run --dry-run`.
#pragma once

#include <string>

#include "client/worker/progress/watch.h"

namespace natgrad::cli {

// Such as "200 measurements, from 3.1 at step 1 to 0.25 at step 200".
std::string CurveReadingText(const worker::CurveReading& curve);

// Says on standard error what would keep such a simulation from being stopped in time, if anything.
// `objective` is the simulation's final value.
void NoteCurveTrouble(const worker::CurveReading& curve, double objective);

}  // namespace natgrad::cli
