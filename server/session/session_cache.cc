#include "server/session/session_cache.h"

#include <algorithm>
#include <vector>

#include "base/status_macros.h"

namespace natgrad::server {
namespace {

constexpr absl::Duration kIdleTime = absl::Minutes(2);
// With more sessions than this in memory, they count as idle much sooner.
constexpr size_t kManySessions = 1'000;
constexpr absl::Duration kIdleTimeAmongMany = absl::Seconds(2);

}  // namespace

absl::Status SessionCache::Use(const std::string& id, const Work& work) {
  std::shared_ptr<Slot> slot;
  {
    const std::lock_guard lock(mutex_);
    std::shared_ptr<Slot>& shared = slots_[id];
    if (!shared) shared = std::make_shared<Slot>();
    slot = shared;
  }
  Store& store = *environment_.store;
  absl::Status status;
  WriteId last_write = 0;
  {
    const std::lock_guard lock(slot->mutex);
    if (!slot->session) status = store.Await(slot->last_write);
    if (status.ok()) status = work(slot->session);
    if (slot->session) slot->last_write = std::max(slot->last_write, slot->session->last_write());
    slot->last_use = environment_.clock();
    last_write = slot->last_write;
  }
  const absl::Status stored = store.Await(last_write);
  Release(id, std::move(slot));
  return stored.ok() ? status : stored;
}

void SessionCache::Sweep() {
  DropUnusedSince(environment_.clock() - (size() > kManySessions ? kIdleTimeAmongMany : kIdleTime));
}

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
    const std::unique_lock lock(slot->mutex, std::try_to_lock);
    if (!lock || !slot->session) continue;
    slot->session->Tick();
    const bool idle = slot->last_use < cutoff;
    if (idle) slot->session->Checkpoint();
    slot->last_write = std::max(slot->last_write, slot->session->last_write());
    last_write = std::max(last_write, slot->last_write);
    if (idle) slot->session.reset();
  }
  // Nobody awaits an answer, and the store logs its own failure.
  environment_.store->Await(last_write).IgnoreError();
  for (auto& [id, slot] : slots) Release(id, std::move(slot));
}

void SessionCache::Release(const std::string& id, std::shared_ptr<Slot> slot) {
  const std::lock_guard lock(mutex_);
  // Holds are taken and dropped only under mutex_, so the count is exact, and with no other hold
  // the slot needs no lock.
  if (slot.use_count() == 2 && !slot->session) slots_.erase(id);
  slot.reset();
}

}  // namespace natgrad::server
