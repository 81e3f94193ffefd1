#include <atomic>
#include <condition_variable>
#include <mutex>
#include <optional>

#include "base/status_macros.h"
#include "server/service/slot.h"

namespace natgrad::server {
namespace {

// Other servers wait while a turn lasts, and so do the calls in it.
constexpr int kMostCallsInTurn = 256;
constexpr absl::Duration kLongestTurn = absl::Milliseconds(20);

// The calls that are waiting for the lock share a turn, and so one catching up and one commit.
// The last of them ends it.
class SharedSlot final : public Slot {
 public:
  SharedSlot(const Environment& environment, std::unique_ptr<Claim> claim)
      : environment_(environment), claim_(std::move(claim)) {}

  absl::Status Use(const Work& work) override {
    const int64_t earlier_refusals = refusals_;
    ++waiting_;
    std::unique_lock lock(mutex_);
    --waiting_;
    if (!turn_) {
      // Or each call in the queue would wait out the same timeout.
      if (refusals_ != earlier_refusals) return last_refusal_;
      if (absl::Status begun = Begin(Claim::Patience::kWait); !begun.ok()) {
        // It may be a worker that cannot renew its leases.
        if (session_) session_->NoteStall(absl::InfiniteDuration());
        ++refusals_;
        return last_refusal_ = std::move(begun);
      }
    }
    const std::shared_ptr<Turn> turn = turn_;
    const absl::Status status = Run(work);
    last_use_ = environment_.clock();
    if (waiting_ == 0 || ++turn->calls == kMostCallsInTurn ||
        last_use_ - turn->start > kLongestTurn) {
      End();
    }
    turn_ended_.wait(lock, [&turn] { return turn->stored.has_value(); });
    return turn->stored->ok() ? status : *turn->stored;
  }

  WriteId Tend(absl::Time cutoff) override {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock || turn_ || !session_) return 0;
    const bool idle = last_use_ < cutoff;
    const bool needs_turn = session_->TickIsDue() || (idle && session_->CheckpointIsDue());
    if (needs_turn && Begin(Claim::Patience::kGiveUp).ok()) {
      Run([idle](StoreWriter&, std::unique_ptr<Session>& session) {
        if (session) session->Tick();
        if (session && idle) session->Checkpoint();
        return absl::OkStatus();
      }).IgnoreError();
      End();
    }
    if (idle) session_.reset();
    return 0;
  }

  bool empty() const override { return !session_; }

 private:
  struct Turn {
    absl::Time start;
    int calls = 0;
    std::optional<absl::Status> stored;  // Unset until it has ended.
  };

  absl::Status Run(const Work& work) {
    WriteId unused = 0;  // A claim's writes end with its turn.
    return RunContained(work, *claim_, session_, unused);
  }

  absl::Status Begin(Claim::Patience patience) {
    if (absl::Status health = environment_.store->health(); !health.ok()) {
      environment_.clock.NoteStall();
      return health;
    }
    const absl::Time start = SteadyNow();
    NATGRAD_ASSIGN_OR_RETURN(const std::optional<Claim::Current> current, claim_->Begin(patience));
    Run([&](StoreWriter&, std::unique_ptr<Session>& session) {
      if (session && !(current && session->CatchUp(*current))) session.reset();
      if (session) session->NoteStall(SteadyNow() - start);
      return absl::OkStatus();
    }).IgnoreError();
    turn_ = std::make_shared<Turn>(Turn{.start = environment_.clock()});
    return absl::OkStatus();
  }

  void End() {
    const absl::Time start = SteadyNow();
    turn_->stored = claim_->Commit();
    if (session_) session_->NoteStall(SteadyNow() - start);
    // Only the store knows whether it has the turn's changes.
    if (!turn_->stored->ok()) session_.reset();
    turn_.reset();
    turn_ended_.notify_all();
  }

  const Environment& environment_;
  std::atomic<int> waiting_ = 0;  // For mutex_, in Use.
  std::atomic<int64_t> refusals_ = 0;
  std::mutex mutex_;
  std::condition_variable turn_ended_;
  // Guarded by mutex_.
  const std::unique_ptr<Claim> claim_;
  std::unique_ptr<Session> session_;
  std::shared_ptr<Turn> turn_;  // Null between turns.
  absl::Status last_refusal_;
  absl::Time last_use_;
};

}  // namespace

std::unique_ptr<Slot> NewSharedSlot(const Environment& environment, std::unique_ptr<Claim> claim) {
  return std::make_unique<SharedSlot>(environment, std::move(claim));
}

}  // namespace natgrad::server
