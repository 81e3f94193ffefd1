#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "server/session/session.h"

namespace natgrad::server {

// The sessions that are in memory, each under a lock of its own, so that a slow one holds up no
// other. Safe for concurrent use.
class SessionCache {
 public:
  // Gets the session in memory under an id, or null, and may replace it. While it is null, the
  // store holds all that was ever written under that id.
  using Work = std::function<absl::Status(std::unique_ptr<Session>&)>;

  explicit SessionCache(const Environment& environment) : environment_(environment) {}

  // Runs `work` under the id's lock. Then, without the lock, waits until all that the session has
  // written is on disk; so even an error reveals nothing that a crash could take back.
  absl::Status Use(const std::string& id, const Work& work);

  // Ticks every session that is not busy, and drops those that are idle.
  void Sweep();

  // Snapshots and drops every session.
  void Clear();

  // The sessions that are in memory or in use.
  size_t size() const;

 private:
  struct Slot {
    std::mutex mutex;
    // Guarded by mutex.
    std::unique_ptr<Session> session;
    WriteId last_write = 0;  // Outlasts the session, because the next load must wait for it.
    absl::Time last_use;
  };

  // Ticks the sessions that are not busy, and drops those last used before `cutoff`.
  void DropUnusedSince(absl::Time cutoff);

  // Forgets the id's slot if it is empty and the caller's is the only hold on it.
  void Release(const std::string& id, std::shared_ptr<Slot> slot);

  const Environment& environment_;
  mutable std::mutex mutex_;
  absl::flat_hash_map<std::string, std::shared_ptr<Slot>> slots_;  // Guarded by mutex_.
};

}  // namespace natgrad::server
