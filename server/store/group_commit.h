#pragma once

#include <array>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <vector>

#include "absl/status/status.h"
#include "server/store/store.h"

namespace natgrad::server {

// Lets concurrent writers share commits. The first to wait commits all that is queued; what
// arrives meanwhile forms the next group. Safe for concurrent use.
class GroupCommit {
 public:
  // Stores all the changes durably, or none. Never called concurrently.
  using Committer = std::function<absl::Status(const std::vector<Change>&)>;

  explicit GroupCommit(Committer commit) : commit_(std::move(commit)) {}

  WriteId Write(Change change);
  absl::Status Await(WriteId write);
  absl::Status health() const;

 private:
  absl::Status CommitQueue(std::unique_lock<std::mutex> lock);

  const Committer commit_;

  mutable std::mutex mutex_;
  // Groups take turns at these, so that the end of a commit wakes its own writers, and only one of
  // the next group's.
  std::array<std::condition_variable, 2> waiting_;
  // Guarded by mutex_.
  std::vector<Change> queue_;
  WriteId last_queued_ = 0;
  WriteId last_taken_ = 0;  // From the queue. Past last_committed_ during a commit.
  WriteId last_committed_ = 0;
  size_t queue_turn_ = 0;  // Where the writers of the queue wait.
  absl::Status health_;
};

}  // namespace natgrad::server
