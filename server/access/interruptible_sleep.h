#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <stop_token>

namespace natgrad::server {

// Sleeps for `duration`, and returns false as soon as a stop is requested. Abseil's waits are not
// used because they follow the wall clock, and would last longer if that clock were set back.
inline bool SleepUnlessStopped(std::chrono::nanoseconds duration, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  return !std::condition_variable_any().wait_for(lock, stop, duration,
                                                 [&stop] { return stop.stop_requested(); });
}

}  // namespace natgrad::server
