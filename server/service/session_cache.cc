#include "server/service/session_cache.h"

#include <malloc.h>

#include <algorithm>
#include <vector>

#include "absl/strings/str_cat.h"
#include "server/log/log.h"
#include "server/spec/limits.h"

namespace natgrad::server {
namespace {

constexpr absl::Duration kIdleTime = absl::Minutes(2);
// With more sessions than this in memory, they count as idle much sooner.
constexpr size_t kManySessions = 1'000;
constexpr absl::Duration kIdleTimeAmongMany = absl::Seconds(2);

}  // namespace

absl::Status SessionCache::Use(const std::string& id, const Slot::Work& work) {
  std::shared_ptr<Slot> slot;
  {
    const std::lock_guard lock(mutex_);
    std::shared_ptr<Slot>& shared = slots_[id];
    if (!shared) {
      std::unique_ptr<Claim> claim = environment_.store->NewClaim({environment_.project, id});
      shared = claim ? NewSharedSlot(environment_, std::move(claim)) : NewSoleSlot(environment_);
    }
    if (shared.use_count() > kMaxCallsInSession) {
      return absl::UnavailableError(
          absl::StrCat("the session has ", kMaxCallsInSession, " calls waiting"));
    }
    slot = shared;
  }
  absl::Status status = slot->Use(work);
  Release(id, std::move(slot));
  return status;
}

void SessionCache::Sweep() {
  const size_t before = size();
  const absl::Time cutoff =
      environment_.clock() - (before > kManySessions ? kIdleTimeAmongMany : kIdleTime);
  // Neither a jump of the clock nor a stall makes a session idle.
  DropUnusedSince(environment_.clock.LastStall(kIdleTime) > cutoff ? absl::InfinitePast() : cutoff);
  // Or the allocator would keep what they held.
  if (size() < before) malloc_trim(0);
}

void SessionCache::MakeRoom() { DropUnusedSince(environment_.clock() - kIdleTimeAmongMany); }

void SessionCache::Clear() { DropUnusedSince(absl::InfiniteFuture()); }

size_t SessionCache::size() const {
  const std::lock_guard lock(mutex_);
  return slots_.size();
}

void SessionCache::DropUnusedSince(absl::Time cutoff) {
  std::vector<std::pair<std::string, std::shared_ptr<Slot>>> slots;
  {
    const std::lock_guard lock(mutex_);
    slots.assign(slots_.begin(), slots_.end());
  }
  WriteId last_write = 0;
  for (const auto& [id, slot] : slots) {
    const LogField session_field("session", id);
    last_write = std::max(last_write, slot->Tend(cutoff));
  }
  // Nobody awaits an answer, and the store logs its own failure.
  environment_.store->Await(last_write).IgnoreError();
  for (auto& [id, slot] : slots) Release(id, std::move(slot));
}

void SessionCache::Release(const std::string& id, std::shared_ptr<Slot> slot) {
  const std::lock_guard lock(mutex_);
  // Holds are taken and dropped only under mutex_, so the count is exact, and with no other hold
  // the slot needs no lock.
  if (slot.use_count() == 2 && slot->empty()) slots_.erase(id);
  slot.reset();
}

}  // namespace natgrad::server
