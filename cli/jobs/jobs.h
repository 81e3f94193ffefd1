// The steps that `run`, `create` and `worker` share.
#pragma once

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "cli/server_connection.h"
#include "client/cpp/client.h"
#include "client/worker/job/job.h"

namespace natgrad::cli {

// A job with a simulator, and with `workers` settled.
absl::StatusOr<worker::Job> LoadRunnableJob(const std::string& path, std::optional<int> workers);

// Creates the job's session or, if it exists with the same spec, opens it.
absl::StatusOr<client::Session> OpenJob(const client::Client& client, const worker::Job& job);

// The path of a trial's folder, if it is kept, but for the trial's id.
std::string KeptPrefix(const worker::Job& job);

struct WorkerRole {
  Endpoint server;
  std::string worker;
  // Whether an earlier process may have left trials under this worker's name.
  bool stable_name = false;
  // Whether to apply the job's budget and end a pause.
  bool owns_session = false;
};

// Evaluates trials and shows the progress, until the session stops or a signal comes. Returns the
// session as it then stands; a signal is an error.
absl::StatusOr<v1::Session> Work(const worker::Job& job, const WorkerRole& role);

}  // namespace natgrad::cli
