// Group commit: many writes reach the disk in one transaction, and so share the cost of its sync.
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

// Lets concurrent writers share commits. The first writer to wait commits everything that is
// queued, and the writes that arrive meanwhile form the next group. A failed commit loses its group
// and everything queued behind it. Later writes are tried as usual. Safe for concurrent use.
class GroupCommit {
 public:
  // Stores all the changes durably, or none. Never called concurrently.
  using Committer = std::function<absl::Status(const std::vector<Change>&)>;

  explicit GroupCommit(Committer commit) : commit_(std::move(commit)) {}

  // These implement the methods of the same names in Store.
  WriteId Write(Change change);
  absl::Status Await(WriteId write);
  bool IsLost(WriteId write) const;
  std::chrono::nanoseconds CommitAge() const;
  absl::Status health() const;

 private:
  absl::Status CommitQueue(std::unique_lock<std::mutex> lock);
  absl::Status Commit(std::vector<Change> group) const;

  // These two require mutex_ to be held.
  bool IsAmongLost(WriteId write) const;
  void LoseAllUnsettled(const absl::Status& cause);

  const Committer commit_;

  mutable std::mutex mutex_;
  // Successive groups alternate between these two, so that the end of a commit wakes all of its own
  // writers but only one writer of the next group, who then commits that group.
  std::array<std::condition_variable, 2> waiting_;
  // Guarded by mutex_.
  std::vector<Change> queue_;
  WriteId last_queued_ = 0;
  // The last write that was taken from the queue. It is past last_settled_ during a commit.
  WriteId last_taken_ = 0;
  WriteId last_settled_ = 0;        // Every write up to this one is stored or lost.
  size_t queue_waiting_index_ = 0;  // The index in waiting_ for the writes that are still queued.
  std::chrono::steady_clock::time_point commit_start_;
  // The ranges of lost writes. Each entry maps a range's last write to its first.
  std::map<WriteId, WriteId> lost_;
  absl::Status last_failure_;
  bool failing_ = false;  // Whether the last commit failed.

  size_t untrimmed_bytes_ = 0;  // Used only by the one thread that is committing.
};

}  // namespace natgrad::server
