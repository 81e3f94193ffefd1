#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <stop_token>

namespace natgrad::server {

// False once stopped. Abseil's waits go by the wall clock, and would last through a jump back.
inline bool Pause(std::chrono::nanoseconds duration, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  return !std::condition_variable_any().wait_for(lock, stop, duration,
                                                 [&stop] { return stop.stop_requested(); });
}

}  // namespace natgrad::server
