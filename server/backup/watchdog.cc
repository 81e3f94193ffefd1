#include "server/backup/watchdog.h"

#include <utility>

namespace natgrad::backup {

Watchdog::Watchdog(std::chrono::milliseconds timeout, std::function<void()> on_stall)
    : timeout_(timeout), on_stall_(std::move(on_stall)) {}

void Watchdog::NoteProgress() {
  const std::lock_guard lock(mutex_);
  progress_ = true;
  changed_.notify_one();
}

bool Watchdog::stalled() const {
  const std::lock_guard lock(mutex_);
  return stalled_;
}

void Watchdog::Watch(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (changed_.wait_for(lock, stop, timeout_, [this] { return progress_; })) progress_ = false;
  if (stop.stop_requested()) return;
  stalled_ = true;
  lock.unlock();
  on_stall_();
}

}  // namespace natgrad::backup
