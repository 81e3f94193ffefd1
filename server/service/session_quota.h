// Enforces ProjectLimits::sessions.
#pragma once

#include <cstdint>
#include <functional>
#include <mutex>
#include <string>

#include "server/session/clock.h"
#include "server/store/store.h"

namespace natgrad::server {

// Keeps the number of a project's sessions within a limit. Counting them scans the store, so below
// the limit a count is reused for a short time. Safe for concurrent use.
class SessionQuota {
 public:
  SessionQuota(std::string project, int64_t limit, Clock clock)
      : project_(std::move(project)), limit_(limit), clock_(std::move(clock)) {}

  // Reserves a place for a new session. Call Settle once the session is stored or its creation has
  // failed. Pass the store that the creation itself uses, since a call that holds one connection
  // must not wait for a second.
  absl::Status Reserve(StoreReader& store);
  void Settle();

 private:
  const std::string project_;
  const int64_t limit_;
  const Clock clock_;

  std::mutex mutex_;
  // Guarded by mutex_.
  int64_t at_most_ = 0;  // An upper bound on the stored and the reserved sessions together.
  int64_t unsettled_ = 0;
  absl::Time counted_ = absl::InfinitePast();
};

}  // namespace natgrad::server
