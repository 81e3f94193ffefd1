#pragma once

#include <array>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <vector>

#include "absl/status/status.h"
#include "server/store/store.h"

namespace natgrad::server {

// Lets concurrent writers share commits. The first to wait commits all that is queued; what
// arrives meanwhile forms the next group. A failed commit loses its group and all that is queued
// behind it, and later writes are tried as usual. Safe for concurrent use.
class GroupCommit {
 public:
  // Stores all the changes durably, or none. Never called concurrently.
  using Committer = std::function<absl::Status(const std::vector<Change>&)>;

  explicit GroupCommit(Committer commit) : commit_(std::move(commit)) {}

  // These are as in Store.
  WriteId Write(Change change);
  absl::Status Await(WriteId write);
  bool IsLost(WriteId write) const;
  std::chrono::nanoseconds CommitAge() const;
  absl::Status health() const;

 private:
  absl::Status CommitQueue(std::unique_lock<std::mutex> lock);
  absl::Status Commit(std::vector<Change> group) const;

  // The caller of these holds mutex_.
  bool IsAmongLost(WriteId write) const;
  void LoseAllUnsettled(const absl::Status& cause);

  const Committer commit_;

  mutable std::mutex mutex_;
  // Groups take turns at these, so that the end of a commit wakes its own writers, and only one of
  // the next group's.
  std::array<std::condition_variable, 2> waiting_;
  // Guarded by mutex_.
  std::vector<Change> queue_;
  WriteId last_queued_ = 0;
  WriteId last_taken_ = 0;    // From the queue. Past last_settled_ during a commit.
  WriteId last_settled_ = 0;  // Every write up to this one is stored or lost.
  size_t queue_turn_ = 0;     // Where the writers of the queue wait.
  std::chrono::steady_clock::time_point commit_start_;
  std::map<WriteId, WriteId> lost_;  // The first write of each lost stretch, by its last.
  absl::Status last_failure_;
  bool failing_ = false;  // Whether the last commit failed.

  size_t untrimmed_bytes_ = 0;  // Used only by the one thread that is committing.
};

}  // namespace natgrad::server
