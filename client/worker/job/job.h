// The job file, as docs/reference/job-files.md describes it. Errors read "FILE:LINE: KEY: CAUSE".
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "client/worker/simulator.h"
#include "natgrad/v1/session.pb.h"

namespace natgrad::worker {

struct Job {
  // The id, the spec and the budget.
  v1::Session session;
  // False if `session` is a stored one, whose spec and budget the file has no say in.
  bool declares_session = true;
  // Unset: the job only declares a session.
  std::optional<Simulator> simulator;
  std::optional<int> workers;
  // "FILE:LINE: KEY" by the API's name for the field, such as "session.spec.parameters[2]".
  std::map<std::string, std::string> places;
};

// With `stored`, the job is for that session, and the file gives only the simulator.
absl::StatusOr<Job> LoadJob(const std::filesystem::path& path,
                            const std::optional<v1::Session>& stored = std::nullopt);

// An error of the server about the job's session, with its place in the file instead of its field.
absl::Status Locate(const Job& job, const absl::Status& status);

}  // namespace natgrad::worker
