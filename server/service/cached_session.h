// An entry of the SessionCache. Its two implementations differ in whether other servers share the
// store.
#pragma once

#include <functional>
#include <memory>

#include "server/session/session.h"

namespace natgrad::server {

// Holds the session of one id while it is in memory, and runs calls on it one at a time. It is
// empty before the session is loaded or created. Safe for concurrent use.
class CachedSession {
 public:
  // Gets the session, or null if it is not in memory, and may replace it. All reads and writes must
  // go through the given store. While the session is null, that store shows every earlier write.
  using Work = std::function<absl::Status(StoreWriter&, std::unique_ptr<Session>&)>;

  virtual ~CachedSession() = default;

  // Runs `work` under the session's lock. It returns only once all of the session's writes are on
  // disk, so that not even an error reveals something that a crash could take back.
  virtual absl::Status Use(const Work& work) = 0;

  // Lets time pass in the session, and drops it from memory if it was last used before `cutoff`.
  // Does nothing to a busy session. Returns a write that the caller must await.
  virtual WriteId TickOrEvict(absl::Time cutoff) = 0;

  // Whether no session is in memory. It takes no lock, so no other thread may be using this entry.
  virtual bool empty() const = 0;
};

// Runs `work`, and tells the session how long its other callers had to wait. If `work` throws, as
// when memory runs out, the session may be half changed, so it is dropped and will be loaded again.
// Sets `last_write` to the session's last write.
absl::Status RunCatchingExceptions(const CachedSession::Work& work, StoreWriter& store,
                                   std::unique_ptr<Session>& session, WriteId& last_write);

// Returns an entry for a store that this server has to itself.
std::unique_ptr<CachedSession> NewSingleServerSession(const Environment& environment);

// Returns an entry for a store that other servers change too.
std::unique_ptr<CachedSession> NewReplicatedSession(
    const Environment& environment, std::unique_ptr<SessionTransaction> transaction);

}  // namespace natgrad::server
