#pragma once

#include <functional>
#include <memory>

#include "server/session/session.h"

namespace natgrad::server {

// The place in memory of the session of one id, with its lock. Safe for concurrent use.
class CachedSession {
 public:
  // Gets the session in memory, or null, and may replace it. All its reads and writes go through
  // the store that it gets, which holds all that was ever written while the session is null.
  using Work = std::function<absl::Status(StoreWriter&, std::unique_ptr<Session>&)>;

  virtual ~CachedSession() = default;

  // Runs `work` under the lock. Returns once all that the session has written is on disk; so even
  // an error reveals nothing that a crash could take back.
  virtual absl::Status Use(const Work& work) = 0;

  // Unless the session is busy: lets time pass in it, and drops it if it was last used before
  // `cutoff`. Returns a write that the caller must await.
  virtual WriteId TickOrEvict(absl::Time cutoff) = 0;

  // Only for a caller that knows no other to be using the entry.
  virtual bool empty() const = 0;
};

// Runs `work`, and notes how long it kept the session's other callers waiting. If it throws, as
// when memory runs out, the session may be half changed, so it is dropped and will be loaded again.
// `last_write` is kept at the session's last write.
absl::Status RunCatchingExceptions(const CachedSession::Work& work, StoreWriter& store,
                                   std::unique_ptr<Session>& session, WriteId& last_write);

// For a store that this server has to itself.
std::unique_ptr<CachedSession> NewSingleServerSession(const Environment& environment);

// For a store that other servers change too.
std::unique_ptr<CachedSession> NewReplicatedSession(
    const Environment& environment, std::unique_ptr<SessionTransaction> transaction);

}  // namespace natgrad::server
