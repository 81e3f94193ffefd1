// Decides what became of the simulation of a job that is over.
#pragma once

#include "absl/status/status.h"
#include "client/worker/runner.h"
#include "client/worker/scheduler/tracker.h"

namespace natgrad::worker {

// Sets the `process` and the `cut_off` of `simulation`. It may wait for the job's files to show.
// FAILED_PRECONDITION: the job could not start its simulator. CANCELLED: `abort` was set.
absl::Status ReadJobOutcome(const SchedulerSettings& settings, const Tracker& tracker,
                            const v1::Trial& trial, const Event& abort, Simulation& simulation);

}  // namespace natgrad::worker
