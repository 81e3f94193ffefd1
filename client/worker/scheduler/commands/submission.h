// One run of the submit command. It writes its answer into the job's folder and outlives the
// controller, so a job's id is never only in the controller's memory.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "client/worker/process/process.h"
#include "client/worker/scheduler/folder/batch_job.h"

namespace natgrad::worker {

// Whether this or an earlier process may have started the command. If not, the job does not exist.
bool MayBeSubmitted(const BatchJob& job);

// Starts the command in the job's folder, with the script on its standard input. Returns its
// process group.
absl::StatusOr<pid_t> StartSubmission(const BatchJob& job, const Invocation& invocation);

// Waits for the command, whichever process started it, and returns its exit code. Nothing if it was
// killed, or takes too long; `group` is then killed if it is not zero. CANCELLED: `abort` was set.
absl::StatusOr<std::optional<int>> AwaitSubmission(const BatchJob& job, const Event& abort,
                                                   pid_t group = 0);

// Forgets a submission that is known to have made no job.
void ForgetSubmission(const BatchJob& job);

}  // namespace natgrad::worker
