// Writes the script that the scheduler runs on a node. It needs only a POSIX shell and its
// utilities there, and talks to the controller through files alone.
#pragma once

#include "absl/status/status.h"
#include "client/worker/runner.h"
#include "client/worker/scheduler/folder/batch_job.h"

namespace natgrad::worker {

// What the script adds to the scheduler's log if Slurm was preempting the job when it ended.
inline constexpr char kPreemptionNote[] = "natgrad: this job was being preempted";

// Writes the script, with the setup and the standard input that it reads. `simulator` must have a
// scheduler.
absl::Status WriteBatchScript(const Simulator& simulator, const Simulation& simulation,
                              const BatchJob& job);

}  // namespace natgrad::worker
