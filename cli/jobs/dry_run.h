// `natgrad run --dry-run`, which checks a job with a single evaluation.
#pragma once

#include "absl/status/status.h"
#include "client/worker/job/job.h"

namespace natgrad::cli {

// Evaluates the job's first trial for a server that stores nothing, and shows what happened.
absl::Status DryRun(const worker::Job& job, bool json);

}  // namespace natgrad::cli
