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
    if (last_taken_ == last_committed_) return CommitQueue(std::move(lock));
    waiting_.at(write > last_taken_ ? queue_turn_ : 1 - queue_turn_).wait(lock);
  }
  return absl::OkStatus();
}

absl::Status GroupCommit::health() const {
  const std::lock_guard lock(mutex_);
  return health_;
}

absl::Status GroupCommit::CommitQueue(std::unique_lock<std::mutex> lock) {
  const std::vector<Change> group = std::exchange(queue_, {});
  last_taken_ = last_queued_;
  const size_t turn = std::exchange(queue_turn_, 1 - queue_turn_);
  lock.unlock();
  const absl::Status status = commit_(group);
  lock.lock();
  if (status.ok()) {
    last_committed_ = last_taken_;
  } else {
    // After a failed sync the kernel may have dropped the pages, and a second try would succeed
    // without them. UNAVAILABLE makes clients keep their results until the restart.
    health_ = absl::UnavailableError(absl::StrCat(
        "the server accepts no writes until it is restarted, because a commit failed: ",
        status.message()));
    queue_.clear();
    spdlog::error("{}", std::string(health_.message()));
  }
  absl::Status health = health_;
  lock.unlock();
  if (health.ok()) {
    waiting_.at(1 - turn).notify_one();
  } else {
    waiting_.at(1 - turn).notify_all();
  }
  waiting_.at(turn).notify_all();
  return health;
}

}  // namespace natgrad::server
