#pragma once

#include <algorithm>
#include <cstdint>

#include "absl/time/time.h"

namespace natgrad::server {

// Spaces snapshots so that they stay a small share of the work while recovery stays quick: one is
// due when repeating the steps since the last would take ten times as long as writing it.
class SnapshotPacer {
 public:
  void AddWork(int64_t steps, absl::Duration computing) {
    // The clock may have been set back meanwhile.
    if (steps > 0)
      repeat_cost_ += std::max(computing, absl::ZeroDuration()) + steps * kReadCostPerStep;
  }

  void NoteSnapshot(size_t bytes) {
    repeat_cost_ = absl::ZeroDuration();
    write_cost_ = std::max(kLeastWriteCost, bytes * kWriteCostPerByte);
  }

  bool due() const { return repeat_cost_ >= 10 * write_cost_; }
  bool up_to_date() const { return repeat_cost_ == absl::ZeroDuration(); }

 private:
  static constexpr absl::Duration kReadCostPerStep = absl::Microseconds(10);
  static constexpr absl::Duration kWriteCostPerByte = absl::Nanoseconds(10);
  static constexpr absl::Duration kLeastWriteCost = absl::Milliseconds(2);

  absl::Duration repeat_cost_;
  absl::Duration write_cost_ = kLeastWriteCost;
};

}  // namespace natgrad::server
