// The shared folder in which one process keeps its jobs.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "client/worker/process/descriptor.h"
#include "client/worker/scheduler/folder/batch_job.h"
#include "client/worker/scheduler/settings.h"

namespace natgrad::worker {

// A trial's id and ticket.
using TrialKey = std::pair<int64_t, std::string>;

inline TrialKey KeyOf(const v1::Trial& trial) { return {trial.id(), trial.ticket()}; }

// Holds the folder's lock, and knows the job of each trial. An empty folder is removed with this
// object. Thread-safe.
class WorkFolder {
 public:
  // Locks the session's folder, and removes the jobs that were never written completely. ABORTED:
  // another process has the lock.
  static absl::StatusOr<std::unique_ptr<WorkFolder>> OpenForSession(
      const SchedulerSettings& settings, const std::string& session_uid);
  // Makes a folder for evaluations whose results are not stored. It lies in the session's folder,
  // but has a lock of its own.
  static absl::StatusOr<std::unique_ptr<WorkFolder>> CreateTemporary(
      const SchedulerSettings& settings);
  // Locks the temporary folders of processes that have died.
  static std::vector<std::unique_ptr<WorkFolder>> OpenAbandoned(const SchedulerSettings& settings);

  WorkFolder(const WorkFolder&) = delete;
  WorkFolder& operator=(const WorkFolder&) = delete;
  ~WorkFolder();

  const std::filesystem::path& path() const { return path_; }
  const std::string& session_uid() const { return session_uid_; }

  // The name of the last worker that signed the folder at this path. Empty if none has.
  std::string ReadWorkerName() const;
  absl::Status WriteWorkerName(const std::string& name) const;

  std::optional<BatchJob> Find(const TrialKey& key) const;
  void Add(const TrialKey& key, const BatchJob& job);
  // Removes the trial's job, if it has one. The job must have ended.
  void Remove(const TrialKey& key);

  std::map<TrialKey, BatchJob> jobs() const;
  // The jobs of other sessions of this name, and those whose record cannot be read.
  const std::vector<BatchJob>& foreign_jobs() const { return foreign_jobs_; }
  std::vector<BatchJob> AllJobs() const;
  // How many unfinished jobs were removed at the opening, because their folders were only copies.
  size_t dropped_copies() const { return dropped_copies_; }

 private:
  static absl::StatusOr<std::unique_ptr<WorkFolder>> Open(const SchedulerSettings& settings,
                                                          const std::filesystem::path& path,
                                                          const std::string& session_uid);

  WorkFolder(const SchedulerSettings& settings, std::filesystem::path path, std::string session_uid,
             Descriptor lock);

  absl::Status FindJobs();

  const SchedulerSettings& settings_;
  const std::filesystem::path path_;
  const std::string session_uid_;
  Descriptor lock_;
  std::vector<BatchJob> foreign_jobs_;
  size_t dropped_copies_ = 0;
  mutable std::mutex mutex_;
  std::map<TrialKey, BatchJob> jobs_;  // Guarded by mutex_.
};

}  // namespace natgrad::worker
