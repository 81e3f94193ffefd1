#pragma once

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
  void CommitQueue(std::unique_lock<std::mutex>& lock);

  const Committer commit_;

  mutable std::mutex mutex_;
  std::condition_variable commit_ended_;
  // Guarded by mutex_.
  std::vector<Change> queue_;
  WriteId last_queued_ = 0;
  WriteId last_committed_ = 0;
  bool committing_ = false;
  absl::Status health_;
};

}  // namespace natgrad::server
