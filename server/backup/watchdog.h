// Detects a stalled transfer. A gRPC stream would otherwise wait forever for a peer that has
// frozen.
#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace natgrad::backup {

// Calls `on_stall` once, on a thread of its own, when `timeout` passes without a call of
// NoteProgress.
class Watchdog {
 public:
  Watchdog(std::chrono::milliseconds timeout, std::function<void()> on_stall);

  void NoteProgress();
  bool stalled() const;

 private:
  void Watch(const std::stop_token& stop);

  const std::chrono::milliseconds timeout_;
  const std::function<void()> on_stall_;
  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  bool progress_ = false;  // Guarded by mutex_.
  bool stalled_ = false;   // Guarded by mutex_.
  std::jthread watcher_{[this](const std::stop_token& stop) { Watch(stop); }};
};

}  // namespace natgrad::backup
