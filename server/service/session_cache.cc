#include "server/service/session_cache.h"

#include <malloc.h>

#include <algorithm>
#include <vector>

#include "absl/strings/str_cat.h"
#include "server/log/log.h"
#include "server/spec/limits.h"

namespace natgrad::server {
namespace {

// These trade memory against the time to load a session again, and were not tuned.
constexpr absl::Duration kIdleTime = absl::Minutes(2);
// With more sessions than this in memory, they count as idle much sooner.
constexpr size_t kManySessions = 1'000;
constexpr absl::Duration kIdleTimeAmongMany = absl::Seconds(2);

}  // namespace

absl::Status SessionCache::Use(const std::string& id, const CachedSession::Work& work) {
  std::shared_ptr<CachedSession> entry;
  {
    const std::lock_guard lock(mutex_);
    std::shared_ptr<CachedSession>& shared = entries_[id];
    if (!shared) {
      std::unique_ptr<SessionTransaction> transaction =
          environment_.store->NewSessionTransaction({environment_.project, id});
      shared = transaction ? NewReplicatedSession(environment_, std::move(transaction))
                           : NewSingleServerSession(environment_);
    }
    if (shared.use_count() > kMaxCallsInSession) {
      return absl::UnavailableError(
          absl::StrCat("the session has ", kMaxCallsInSession, " calls waiting"));
    }
    entry = shared;
  }
  absl::Status status = entry->Use(work);
  Release(id, std::move(entry));
  return status;
}

void SessionCache::Sweep() {
  const size_t before = size();
  const absl::Time cutoff =
      environment_.clock() - (before > kManySessions ? kIdleTimeAmongMany : kIdleTime);
  // Neither a jump of the clock nor a stall makes a session idle.
  DropUnusedSince(environment_.clock.LastStall(kIdleTime) > cutoff ? absl::InfinitePast() : cutoff);
  // Otherwise the allocator would keep the memory of the dropped sessions.
  if (size() < before) malloc_trim(0);
}

void SessionCache::MakeRoom() { DropUnusedSince(environment_.clock() - kIdleTimeAmongMany); }

void SessionCache::Clear() { DropUnusedSince(absl::InfiniteFuture()); }

size_t SessionCache::size() const {
  const std::lock_guard lock(mutex_);
  return entries_.size();
}

void SessionCache::DropUnusedSince(absl::Time cutoff) {
  std::vector<std::pair<std::string, std::shared_ptr<CachedSession>>> entries;
  {
    const std::lock_guard lock(mutex_);
    entries.assign(entries_.begin(), entries_.end());
  }
  WriteId last_write = 0;
  for (const auto& [id, entry] : entries) {
    const LogField session_field("session", id);
    last_write = std::max(last_write, entry->TickOrEvict(cutoff));
  }
  // Nobody awaits an answer, and the store logs its own failure.
  environment_.store->Await(last_write).IgnoreError();
  for (auto& [id, entry] : entries) Release(id, std::move(entry));
}

void SessionCache::Release(const std::string& id, std::shared_ptr<CachedSession> entry) {
  const std::lock_guard lock(mutex_);
  // References are taken and dropped only under mutex_, so the count is exact. Two means the map's
  // and the caller's, and then `empty` needs no lock.
  if (entry.use_count() == 2 && entry->empty()) entries_.erase(id);
  entry.reset();
}

}  // namespace natgrad::server
