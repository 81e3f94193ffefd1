// Keeps the sessions that are in use in memory, and drops idle ones.
#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "server/service/cached_session.h"

namespace natgrad::server {

// Each session has a lock of its own, so that a slow one holds up no other. Safe for concurrent
// use.
class SessionCache {
 public:
  explicit SessionCache(const Environment& environment) : environment_(environment) {}

  // Calls CachedSession::Use on the entry of that id, which is added if it is missing.
  absl::Status Use(const std::string& id, const CachedSession::Work& work);

  // Ticks every session that is not busy, and drops those that are idle.
  void Sweep();

  // Drops the sessions that have been idle for a moment.
  void MakeRoom();

  // Snapshots and drops every session.
  void Clear();

  // The number of sessions that are in memory or in use.
  size_t size() const;

 private:
  // Ticks the sessions that are not busy, and drops those last used before `cutoff`.
  void DropUnusedSince(absl::Time cutoff);

  // Drops the caller's reference, and erases the entry if it is empty and nobody else refers to it.
  void Release(const std::string& id, std::shared_ptr<CachedSession> entry);

  const Environment& environment_;
  mutable std::mutex mutex_;
  absl::flat_hash_map<std::string, std::shared_ptr<CachedSession>> entries_;  // Guarded by mutex_.
};

}  // namespace natgrad::server
