// The CachedSession for a store that no other server uses: SQLite or memory.
#include <mutex>

#include "server/service/cached_session.h"

namespace natgrad::server {
namespace {

// A call waits for the disk outside the lock, so the next call can work while this one is stored.
class SingleServerSession final : public CachedSession {
 public:
  explicit SingleServerSession(const Environment& environment) : environment_(environment) {}

  absl::Status Use(const Work& work) override {
    Store& store = *environment_.store;
    std::unique_lock lock(mutex_);
    ForgetLostWrites();
    absl::Status status = RunCatchingExceptions(work, store, session_, last_write_);
    const WriteId last_write = last_write_;
    last_use_ = environment_.clock();
    lock.unlock();
    const absl::Status stored = store.Await(last_write);
    return stored.ok() ? status : stored;
  }

  WriteId TickOrEvict(absl::Time cutoff) override {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock || !session_) return 0;
    ForgetLostWrites();
    if (!session_) return 0;
    const bool idle = last_use_ < cutoff;
    const auto tend = [idle](StoreWriter&, std::unique_ptr<Session>& session) {
      session->Tick();
      if (idle) session->PrepareToUnload();
      return absl::OkStatus();
    };
    RunCatchingExceptions(tend, *environment_.store, session_, last_write_).IgnoreError();
    if (idle) session_.reset();
    return last_write_;
  }

  bool empty() const override { return !session_; }

 private:
  // Drops a session whose last write has failed, since it is ahead of the store.
  void ForgetLostWrites() {
    Store& store = *environment_.store;
    // A load must see every write that is still to be stored.
    if (!session_) store.Await(last_write_).IgnoreError();
    if (!store.IsLost(last_write_)) return;
    session_.reset();
    last_write_ = 0;
    environment_.clock.NoteStall();
  }

  const Environment& environment_;
  std::mutex mutex_;
  // Guarded by mutex_.
  std::unique_ptr<Session> session_;
  // Kept after the session is dropped, because the next load must wait for it.
  WriteId last_write_ = 0;
  absl::Time last_use_;
};

}  // namespace

std::unique_ptr<CachedSession> NewSingleServerSession(const Environment& environment) {
  return std::make_unique<SingleServerSession>(environment);
}

}  // namespace natgrad::server
