// Brings a job's own designs and its labels to its session.
#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "client/cpp/client.h"
#include "client/worker/job/job.h"

namespace natgrad::cli {

// The job's designs, from its tables or from the file that it names. They are checked without a
// server, so that a bad one can be refused before the session is created.
absl::StatusOr<std::vector<v1::Design>> CheckedDesigns(const worker::Job& job);

// Enqueues those of the job's designs that the session lacks. Returns messages for the user: how
// many were added, and whether the budget keeps any from running.
absl::StatusOr<std::vector<std::string>> EnqueueMissing(const client::Session& session,
                                                        const worker::Job& job,
                                                        const std::vector<v1::Design>& designs);

// Sets those of the job's labels that the session lacks, or has with another value.
absl::Status ApplyLabels(const client::Session& session, const worker::Job& job);

}  // namespace natgrad::cli
