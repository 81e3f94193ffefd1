#include "client/cpp/lease_keeper.h"

#include <algorithm>

namespace natgrad::client {

void LeaseKeeper::Hold(const v1::Trial& trial, std::chrono::milliseconds duration) {
  const std::lock_guard lock(mutex_);
  v1::Lease& lease = held_[trial.id()];
  lease.set_trial_id(trial.id());
  lease.set_attempt(trial.attempt());
  lease.set_ticket(trial.ticket());
  if (thread_.joinable()) return;
  const auto interval = std::max(duration / 3, std::chrono::milliseconds(10));
  thread_ = std::jthread([this, interval](const std::stop_token& stop) { Run(stop, interval); });
}

void LeaseKeeper::Drop(int64_t trial_id, int attempt, const std::string& ticket) {
  const std::lock_guard lock(mutex_);
  const auto lease = held_.find(trial_id);
  if (lease == held_.end() || lease->second.ticket() != ticket) return;
  if (attempt == 0 || lease->second.attempt() == attempt) held_.erase(lease);
}

void LeaseKeeper::Run(const std::stop_token& stop, std::chrono::milliseconds interval) {
  while (true) {
    std::unique_lock lock(mutex_);
    if (stopped_.wait_for(lock, stop, interval, [&] { return stop.stop_requested(); })) return;
    const Leases leases = held_;
    lock.unlock();
    for (const int64_t trial_id : renew_(leases, stop)) {
      const auto lost = leases.find(trial_id);
      if (lost != leases.end()) Drop(trial_id, lost->second.attempt(), lost->second.ticket());
    }
  }
}

}  // namespace natgrad::client
