// The job file, as docs/reference/job-files.md describes it. Errors read "FILE:LINE: KEY: CAUSE".
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/worker/simulator.h"
#include "natgrad/v1/session.pb.h"
#include "natgrad/v1/steering.pb.h"

namespace natgrad::worker {

// A job file that has been read and checked.
struct Job {
  // The id, the spec, the budget and the labels.
  v1::Session session;
  // As the user gave it.
  std::filesystem::path path;
  // False if `session` is a stored one, whose spec, budget, labels and designs the file has no
  // say in.
  bool declares_session = true;
  // Tells the user which of the file's formulas a stored session overrules. Empty if none.
  std::string unused_formulas;
  // The [[enqueue]] tables. Their values have not been checked against the space.
  std::vector<v1::Design> designs;
  // The file that `enqueue` names in place of tables. It has not been read.
  std::optional<std::filesystem::path> designs_file;
  // Unset if the job only declares a session.
  std::optional<Simulator> simulator;
  // From `scheduler.max_jobs`, or else from `simulator.workers`.
  std::optional<int> workers;
  // "FILE:LINE: KEY" by the API's name for the field, such as "session.spec.parameters[2]".
  std::map<std::string, std::string> places;
};

// With `stored`, the job is for that session, and the file gives only the simulator. A job that has
// a simulator can have derived values only if there is a way to `examine` their formulas.
absl::StatusOr<Job> LoadJob(const std::filesystem::path& path,
                            const std::optional<v1::Session>& stored = std::nullopt,
                            const FormulaExaminer& examine = nullptr);

// Rewrites an error of the server about the job's session, so that it gives a place in the job file
// instead of an API field.
absl::Status Locate(const Job& job, const absl::Status& status);

}  // namespace natgrad::worker
