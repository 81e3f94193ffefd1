#include "server/store/group_commit.h"

#include <spdlog/spdlog.h>

#include <utility>

#include "absl/strings/str_cat.h"

namespace natgrad::server {

WriteId GroupCommit::Write(Change change) {
  const std::lock_guard lock(mutex_);
  if (health_.ok()) queue_.push_back(std::move(change));
  return ++last_queued_;
}

absl::Status GroupCommit::Await(WriteId write) {
  std::unique_lock lock(mutex_);
  while (last_committed_ < write) {
    if (!health_.ok()) return health_;
    if (committing_) {
      commit_ended_.wait(lock);
    } else {
      CommitQueue(lock);
    }
  }
  return absl::OkStatus();
}

absl::Status GroupCommit::health() const {
  const std::lock_guard lock(mutex_);
  return health_;
}

void GroupCommit::CommitQueue(std::unique_lock<std::mutex>& lock) {
  const std::vector<Change> group = std::exchange(queue_, {});
  const WriteId last = last_queued_;
  committing_ = true;
  lock.unlock();
  const absl::Status status = commit_(group);
  lock.lock();
  committing_ = false;
  if (status.ok()) {
    last_committed_ = last;
  } else {
    // After a failed sync the kernel may have dropped the pages, and a second try would succeed
    // without them. UNAVAILABLE makes clients keep their results until the restart.
    health_ = absl::UnavailableError(absl::StrCat(
        "the server accepts no writes until it is restarted, because a commit failed: ",
        status.message()));
    queue_.clear();
    spdlog::error("{}", std::string(health_.message()));
  }
  commit_ended_.notify_all();
}

}  // namespace natgrad::server
