// Loads a job file, opens its session and evaluates its trials, for the commands that take a job.
#pragma once

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "cli/server_connection.h"
#include "client/cpp/client.h"
#include "client/worker/job/job.h"

namespace natgrad::cli {

// Escapes a session's name, which may be any text, so that it names one folder and no other path.
std::string FolderName(const std::string& session);

// Loads a job that must have a simulator. Job::workers is set to `workers`, or else to the job's
// own number, or else to a default: without a scheduler, the number of usable cores. With `stored`,
// the job is for that session.
absl::StatusOr<worker::Job> LoadRunnableJob(const std::string& path, std::optional<int> workers,
                                            const std::optional<v1::Session>& stored);

// The session that --session names, for LoadRunnableJob. Nothing without that flag.
absl::StatusOr<std::optional<v1::Session>> ReadStoredSession(const std::optional<std::string>& name,
                                                             const ServerArguments& server);

// Creates the job's session or, if it exists with the same spec, opens it.
absl::StatusOr<client::Session> OpenJob(const client::Client& client, const worker::Job& job);

// The start of the path under which a trial's folder is kept. The trial's id completes it.
std::string KeptPrefix(const worker::Job& job);

// Which server a process works for, under which name, and how much say it has over the session.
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
absl::StatusOr<v1::Session> WorkOnJob(const worker::Job& job, const WorkerRole& role);

}  // namespace natgrad::cli
