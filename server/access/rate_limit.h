#pragma once

#include <atomic>
#include <chrono>
#include <optional>

namespace natgrad::server {

// Admits a number of calls a second, and one second's worth at once. This is the generic cell rate
// algorithm, whose whole state is one time. Safe for concurrent use.
class RateLimit {
 public:
  using Time = std::chrono::steady_clock::time_point;

  // `per_second` is positive.
  explicit RateLimit(int per_second) : interval_(kBurst / per_second) {}

  // Counts a call, or says how long it is until one would be admitted.
  std::optional<std::chrono::nanoseconds> Take(Time now);

 private:
  static constexpr std::chrono::nanoseconds kBurst = std::chrono::seconds(1);

  const std::chrono::nanoseconds interval_;
  // When the calls so far would have ended, had they come evenly.
  std::atomic<Time> caught_up_{Time()};
};

}  // namespace natgrad::server
