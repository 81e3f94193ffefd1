// The folder of one job of the scheduler. It holds all that is known of the job, so that nothing is
// lost with a controller.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "client/worker/scheduler/folder/job_files.h"
#include "client/worker/scheduler/folder/record.pb.h"

namespace natgrad::worker {

// The start of every job's name.
inline constexpr char kJobNamePrefix[] = "natgrad-";

// The last thing that a job's script writes.
struct ScriptEnd {
  int code = 0;
  // A signal that reached the script, or zero.
  int signal = 0;
  bool timed_out = false;
  // False if the setup failed, or the simulator's program is missing on the node.
  bool launched = false;
  absl::Time time;
  // The sizes that the node saw of the files that hold the result, by path in the job's folder.
  std::map<std::string, int64_t> sizes;
};

// What a job's folder shows at one moment.
struct JobSigns {
  // When the script began. Unset while the job is in the queue.
  std::optional<absl::Time> start;
  // Grows while the script lives.
  int64_t pulse = 0;
  bool signalled = false;
  std::optional<ScriptEnd> end;
  // Which of BatchJob's four decisions have been made.
  bool revoked = false;
  bool stopped_early = false;
  bool unwanted = false;
  bool cancelled = false;
};

// A handle that may be copied. It has no state but the folder's path.
class BatchJob {
 public:
  // Makes a new folder in `parent`, under a name that no job has had. `label` is part of the name.
  static absl::StatusOr<BatchJob> Create(const std::filesystem::path& parent,
                                         const std::string& label, int64_t trial_id);
  // Whether Create could have made this name.
  static bool IsJobName(const std::string& name);

  explicit BatchJob(std::filesystem::path folder) : folder_(std::move(folder)) {}

  const std::filesystem::path& folder() const { return folder_; }
  // The job has its folder's name in the scheduler too.
  std::string name() const { return folder_.filename(); }
  std::filesystem::path file(const char* name) const { return folder_ / name; }
  // The end of one of the folder's logs. Empty if there is none.
  std::string ReadLog(const char* name) const;

  // A job is submitted only once its record is on disk. NOT_FOUND: it has none.
  absl::StatusOr<JobRecord> ReadRecord() const;
  absl::Status WriteRecord(const JobRecord& record) const;

  JobSigns Look() const;
  // A file of which this machine sees less than the script did. Empty if there is none.
  std::string IncompleteFile(const ScriptEnd& end) const;

  // Makes sure that the job never starts its simulator. Returns false if it already has.
  bool Revoke() const;
  // Marks the simulation as stopped early. Returns false if it has ended by itself.
  bool StopEarly() const;
  // Marks the job as one whose result must never be used.
  absl::Status MarkUnwanted() const;
  // Notes that the scheduler has agreed to cancel the job.
  void NoteCancelled() const;

  // Moves the simulator's folder to `wanted` or a name like it, with its streams and the logs.
  absl::Status Keep(const std::filesystem::path& wanted) const;
  // The job must have ended, or never have been submitted.
  void Remove() const;

 private:
  std::filesystem::path folder_;
};

}  // namespace natgrad::worker
