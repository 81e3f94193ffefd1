// The CachedSession for a store that several servers share: PostgreSQL.
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <optional>

#include "base/status_macros.h"
#include "server/service/cached_session.h"

namespace natgrad::server {
namespace {

// Other servers wait while a group's transaction is open, and so do the calls in the group. These
// limits trade that wait against the number of commits, and were not tuned.
constexpr int kMostCallsInGroup = 256;
constexpr absl::Duration kLongestGroup = absl::Milliseconds(20);

// Calls that wait for the lock together form a group, which shares one transaction: the first call
// begins it and catches up with other servers, and the last call commits it.
class ReplicatedSession final : public CachedSession {
 public:
  ReplicatedSession(const Environment& environment, std::unique_ptr<SessionTransaction> transaction)
      : environment_(environment), transaction_(std::move(transaction)) {}

  absl::Status Use(const Work& work) override {
    const int64_t earlier_refusals = refusals_;
    ++waiting_;
    std::unique_lock lock(mutex_);
    --waiting_;
    if (!group_) {
      // A refusal applies to all calls that were waiting, or each would wait out the same timeout.
      if (refusals_ != earlier_refusals) return last_refusal_;
      if (absl::Status begun = Begin(SessionTransaction::IfLocked::kWait); !begun.ok()) {
        // The refused call may come from a worker that now cannot renew its leases.
        if (session_) session_->NoteStall(absl::InfiniteDuration());
        ++refusals_;
        return last_refusal_ = std::move(begun);
      }
    }
    const std::shared_ptr<CallGroup> group = group_;
    const absl::Status status = Run(work);
    last_use_ = environment_.clock();
    if (waiting_ == 0 || ++group->calls == kMostCallsInGroup ||
        last_use_ - group->start > kLongestGroup) {
      End();
    }
    group_committed_.wait(lock, [&group] { return group->stored.has_value(); });
    return group->stored->ok() ? status : *group->stored;
  }

  WriteId TickOrEvict(absl::Time cutoff) override {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock || group_ || !session_) return 0;
    const bool idle = last_use_ < cutoff;
    const bool has_writes = session_->TickIsDue() || (idle && !session_->CanBeUnloaded());
    if (has_writes && Begin(SessionTransaction::IfLocked::kGiveUp).ok()) {
      Run([idle](StoreWriter&, std::unique_ptr<Session>& session) {
        if (session) session->Tick();
        if (session && idle) session->PrepareToUnload();
        return absl::OkStatus();
      }).IgnoreError();
      End();
    }
    if (idle) session_.reset();
    return 0;
  }

  bool empty() const override { return !session_; }

 private:
  struct CallGroup {
    absl::Time start;
    int calls = 0;
    std::optional<absl::Status> stored;  // The outcome of the commit. Unset until then.
  };

  absl::Status Run(const Work& work) {
    WriteId unused = 0;  // End commits the writes, so there is none to await.
    return RunCatchingExceptions(work, *transaction_, session_, unused);
  }

  absl::Status Begin(SessionTransaction::IfLocked if_locked) {
    if (absl::Status health = environment_.store->health(); !health.ok()) {
      environment_.clock.NoteStall();
      return health;
    }
    const absl::Time start = SteadyNow();
    NATGRAD_ASSIGN_OR_RETURN(const std::optional<SessionTransaction::LockedRow> current,
                             transaction_->Begin(if_locked));
    Run([&](StoreWriter&, std::unique_ptr<Session>& session) {
      if (session && !(current && session->CatchUp(*current))) session.reset();
      if (session) session->NoteStall(SteadyNow() - start);
      return absl::OkStatus();
    }).IgnoreError();
    group_ = std::make_shared<CallGroup>(CallGroup{.start = environment_.clock()});
    return absl::OkStatus();
  }

  void End() {
    const absl::Time start = SteadyNow();
    group_->stored = transaction_->Commit();
    if (session_) session_->NoteStall(SteadyNow() - start);
    // After a failed commit, only the store knows whether it has the group's changes.
    if (!group_->stored->ok()) session_.reset();
    group_.reset();
    group_committed_.notify_all();
  }

  const Environment& environment_;
  std::atomic<int> waiting_ = 0;  // The calls that wait for mutex_ in Use.
  std::atomic<int64_t> refusals_ = 0;
  std::mutex mutex_;
  std::condition_variable group_committed_;
  // Guarded by mutex_.
  const std::unique_ptr<SessionTransaction> transaction_;
  std::unique_ptr<Session> session_;
  std::shared_ptr<CallGroup> group_;  // Null between transactions.
  absl::Status last_refusal_;
  absl::Time last_use_;
};

}  // namespace

std::unique_ptr<CachedSession> NewReplicatedSession(
    const Environment& environment, std::unique_ptr<SessionTransaction> transaction) {
  return std::make_unique<ReplicatedSession>(environment, std::move(transaction));
}

}  // namespace natgrad::server
