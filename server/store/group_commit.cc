#include "server/store/group_commit.h"

#include <malloc.h>
#include <spdlog/spdlog.h>

#include <new>
#include <utility>

#include "absl/strings/str_cat.h"

namespace natgrad::server {
namespace {

// Freed memory is returned to the system each time this many bytes of trials have been committed.
// The size was not tuned: a smaller one holds less memory, and spends more time in malloc_trim.
constexpr size_t kBytesBetweenTrims = size_t{16} << 20U;

size_t BytesOfTrials(const std::vector<Change>& group) {
  size_t bytes = 0;
  for (const Change& change : group) {
    for (const TrialRow& trial : change.trials) bytes += trial.body.size();
  }
  return bytes;
}

}  // namespace

WriteId GroupCommit::Write(Change change) {
  const std::lock_guard lock(mutex_);
  if (IsAmongLost(change.builds_on)) return change.builds_on;
  queue_.push_back(std::move(change));
  return ++last_queued_;
}

absl::Status GroupCommit::Await(WriteId write) {
  std::unique_lock lock(mutex_);
  while (last_settled_ < write) {
    if (last_taken_ == last_settled_) return CommitQueue(std::move(lock));
    waiting_.at(write > last_taken_ ? queue_waiting_index_ : 1 - queue_waiting_index_).wait(lock);
  }
  return IsAmongLost(write) ? last_failure_ : absl::OkStatus();
}

bool GroupCommit::IsLost(WriteId write) const {
  const std::lock_guard lock(mutex_);
  return IsAmongLost(write);
}

std::chrono::nanoseconds GroupCommit::CommitAge() const {
  const std::lock_guard lock(mutex_);
  if (last_taken_ == last_settled_) return {};
  return std::chrono::steady_clock::now() - commit_start_;
}

absl::Status GroupCommit::health() const {
  const std::lock_guard lock(mutex_);
  return failing_ ? last_failure_ : absl::OkStatus();
}

absl::Status GroupCommit::CommitQueue(std::unique_lock<std::mutex> lock) {
  std::vector<Change> group = std::exchange(queue_, {});
  last_taken_ = last_queued_;
  commit_start_ = std::chrono::steady_clock::now();
  const size_t group_waiting_index = std::exchange(queue_waiting_index_, 1 - queue_waiting_index_);
  lock.unlock();
  untrimmed_bytes_ += BytesOfTrials(group);
  absl::Status status = Commit(std::move(group));
  // The rows, and the points of the trials that they finish, have been freed by now. malloc keeps
  // freed memory in the arena of the thread that allocated it, so without a trim each thread would
  // hold on to the memory of its largest batch.
  if (untrimmed_bytes_ >= kBytesBetweenTrims) {
    untrimmed_bytes_ = 0;
    malloc_trim(0);
  }
  lock.lock();
  if (status.ok()) {
    last_settled_ = last_taken_;
    if (std::exchange(failing_, false)) spdlog::warn("the store takes writes again");
  } else {
    LoseAllUnsettled(status);
    status = last_failure_;
  }
  lock.unlock();
  if (status.ok()) {
    waiting_.at(1 - group_waiting_index).notify_one();
  } else {
    waiting_.at(1 - group_waiting_index).notify_all();
  }
  waiting_.at(group_waiting_index).notify_all();
  return status;
}

// Commits the group, and on failure tries again without its dispensable changes. A disk that has no
// room for a large snapshot may still have room for the results beside it.
absl::Status GroupCommit::Commit(std::vector<Change> group) const {
  const auto attempt = [&] {
    try {
      return commit_(group);
    } catch (const std::bad_alloc&) {
      return absl::ResourceExhaustedError("the server is out of memory");
    }
  };
  absl::Status whole = attempt();
  if (whole.ok() || std::erase_if(group, std::mem_fn(&Change::dispensable)) == 0) return whole;
  spdlog::warn("a snapshot is left out, because its commit failed: {}",
               std::string(whole.message()));
  return attempt();
}

bool GroupCommit::IsAmongLost(WriteId write) const {
  const auto range = lost_.lower_bound(write);
  return range != lost_.end() && range->second <= write;
}

// Marks the failed group as lost, and the queued writes too, since they may build on that group.
void GroupCommit::LoseAllUnsettled(const absl::Status& cause) {
  const auto adjoining = lost_.extract(last_settled_);
  lost_[last_queued_] = adjoining ? adjoining.mapped() : last_settled_ + 1;
  last_settled_ = last_taken_ = last_queued_;
  queue_.clear();
  // UNAVAILABLE makes clients keep their results and send them again.
  last_failure_ = absl::UnavailableError(absl::StrCat(
      "the server cannot store anything for now, because a commit failed: ", cause.message()));
  if (!std::exchange(failing_, true)) spdlog::error("{}", std::string(last_failure_.message()));
}

}  // namespace natgrad::server
