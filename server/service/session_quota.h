#pragma once

#include <cstdint>
#include <functional>
#include <mutex>
#include <string>

#include "server/session/clock.h"
#include "server/store/store.h"

namespace natgrad::server {

// Keeps the number of a project's sessions within a limit. Counting takes a scan, so far from the
// limit a count serves for some seconds. Safe for concurrent use.
class SessionQuota {
 public:
  SessionQuota(std::string project, int64_t limit, Clock clock)
      : project_(std::move(project)), limit_(limit), clock_(std::move(clock)) {}

  // Takes a place for a new session. Call Settle once that is stored or has failed. `store` is
  // the creation's own, since a call that holds one connection must not wait for a second.
  absl::Status Reserve(StoreReader& store);
  void Settle();

 private:
  const std::string project_;
  const int64_t limit_;
  const Clock clock_;

  std::mutex mutex_;
  // Guarded by mutex_.
  int64_t at_most_ = 0;  // Stored and unsettled sessions together.
  int64_t unsettled_ = 0;
  absl::Time counted_ = absl::InfinitePast();
};

}  // namespace natgrad::server
