// Counts calls by method, status code and duration, for the metrics.
#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <iterator>

#include "absl/status/status.h"
#include "server/access/method.h"

namespace natgrad::server {

// The counters of one method. Safe for concurrent use.
struct MethodTally {
  // The upper bounds of the histogram's buckets, two for each factor of ten.
  static constexpr std::array kUpperSeconds = {1e-4, 3e-4, 1e-3, 3e-3, 0.01, 0.03,
                                               0.1,  0.3,  1.0,  3.0,  10.0};
  static constexpr size_t kCodes = static_cast<size_t>(absl::StatusCode::kUnauthenticated) + 1;

  void Add(absl::StatusCode code, std::chrono::nanoseconds duration);

  std::array<std::atomic<int64_t>, kCodes> by_code{};
  // The last bucket counts the calls that took longer than all of kUpperSeconds.
  std::array<std::atomic<int64_t>, kUpperSeconds.size() + 1> by_duration{};
  std::atomic<int64_t> nanoseconds = 0;
};

// The counters of all methods, indexed by Method.
using CallTally = std::array<MethodTally, std::size(kMethodRules)>;

}  // namespace natgrad::server
