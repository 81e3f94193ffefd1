// The limit behind --max-request-rate.
#pragma once

#include <atomic>
#include <chrono>
#include <optional>

namespace natgrad::server {

// Admits a number of calls a second, in bursts of up to one second's worth. This is the generic
// cell rate algorithm, whose whole state is one time. Safe for concurrent use.
class RateLimit {
 public:
  using Time = std::chrono::steady_clock::time_point;

  // `per_second` is positive.
  explicit RateLimit(int per_second) : interval_(kBurst / per_second) {}

  // Counts a call and returns nullopt if it is admitted. Otherwise it returns how long to wait.
  std::optional<std::chrono::nanoseconds> Take(Time now);

 private:
  static constexpr std::chrono::nanoseconds kBurst = std::chrono::seconds(1);

  const std::chrono::nanoseconds interval_;
  // The algorithm's theoretical arrival time: when the next call would be due if the admitted calls
  // had come evenly at the full rate.
  std::atomic<Time> next_due_{Time()};
};

}  // namespace natgrad::server
