#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace natgrad::backup {

// A stream of gRPC waits for ever on a peer that has frozen. This calls `on_stall`, once and on a
// thread of its own, when a whole `patience` has passed without progress.
class Watchdog {
 public:
  Watchdog(std::chrono::milliseconds patience, std::function<void()> on_stall);

  void NoteProgress();
  bool stalled() const;

 private:
  void Watch(const std::stop_token& stop);

  const std::chrono::milliseconds patience_;
  const std::function<void()> on_stall_;
  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  bool progress_ = false;  // Guarded by mutex_.
  bool stalled_ = false;   // Guarded by mutex_.
  std::jthread watcher_{[this](const std::stop_token& stop) { Watch(stop); }};
};

}  // namespace natgrad::backup
