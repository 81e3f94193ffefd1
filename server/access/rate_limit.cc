#include "server/access/rate_limit.h"

#include <algorithm>

namespace natgrad::server {

std::optional<std::chrono::nanoseconds> RateLimit::Take(Time now) {
  Time seen = next_due_.load(std::memory_order_relaxed);
  while (true) {
    const Time next = std::max(seen, now) + interval_;
    if (next - now > kBurst) return next - now - kBurst;
    if (next_due_.compare_exchange_weak(seen, next, std::memory_order_relaxed)) return std::nullopt;
  }
}

}  // namespace natgrad::server
