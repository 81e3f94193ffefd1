#include <algorithm>
#include <mutex>

#include "server/session/slot.h"

namespace natgrad::server {
namespace {

// The wait for the disk is outside the lock, so the next call works while this one is stored.
class SoleSlot final : public Slot {
 public:
  explicit SoleSlot(const Environment& environment) : environment_(environment) {}

  absl::Status Use(const Work& work) override {
    Store& store = *environment_.store;
    std::unique_lock lock(mutex_);
    absl::Status status = session_ ? absl::OkStatus() : store.Await(last_write_);
    if (status.ok()) status = work(store, session_);
    const WriteId last_write = NoteWrites();
    last_use_ = environment_.clock();
    lock.unlock();
    const absl::Status stored = store.Await(last_write);
    return stored.ok() ? status : stored;
  }

  WriteId Tend(absl::Time cutoff) override {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock || !session_) return 0;
    session_->Tick();
    const bool idle = last_use_ < cutoff;
    if (idle) session_->Checkpoint();
    NoteWrites();
    if (idle) session_.reset();
    return last_write_;
  }

  bool empty() const override { return !session_; }

 private:
  WriteId NoteWrites() {
    if (session_) last_write_ = std::max(last_write_, session_->last_write());
    return last_write_;
  }

  const Environment& environment_;
  std::mutex mutex_;
  // Guarded by mutex_.
  std::unique_ptr<Session> session_;
  WriteId last_write_ = 0;  // Outlasts the session, because the next load must wait for it.
  absl::Time last_use_;
};

}  // namespace

std::unique_ptr<Slot> NewSoleSlot(const Environment& environment) {
  return std::make_unique<SoleSlot>(environment);
}

}  // namespace natgrad::server
