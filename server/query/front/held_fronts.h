// Keeps copies of the fronts that clients are reading page by page, so that all pages of one
// reading show the same moment.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <utility>

#include "core/pareto/front_keeper.h"

namespace natgrad::server {

// Safe for concurrent use.
class HeldFronts {
 public:
  using Front = std::shared_ptr<const FrontCopy>;

  // Memory limits, which were not tuned. A million members take about 150 MB. Past either limit the
  // oldest copies are dropped, but the newest is always kept.
  static constexpr size_t kMaxFronts = 16;
  static constexpr size_t kMaxMembers = 1'000'000;

  // Returns a random handle, so that a handle from another server or an earlier run finds nothing.
  uint64_t Hold(Front front);

  // Returns null if the front is not held any more.
  Front Find(uint64_t handle) const;

  void Release(uint64_t handle);

 private:
  mutable std::mutex mutex_;
  std::deque<std::pair<uint64_t, Front>> fronts_;  // Oldest first. Guarded by mutex_.
};

}  // namespace natgrad::server
