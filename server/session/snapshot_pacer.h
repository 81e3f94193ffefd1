// Decides when a session takes a snapshot.
#pragma once

#include <algorithm>
#include <cstdint>

#include "absl/time/time.h"

namespace natgrad::server {

// A snapshot is due when replaying the steps since the last one would take ten times as long as
// writing it. Snapshots then cost about a tenth of the optimizer's own work, and recovery stays
// quick.
class SnapshotPacer {
 public:
  void AddWork(int64_t steps, absl::Duration computing) {
    // The clock may have been set back meanwhile.
    if (steps > 0)
      replay_cost_ += std::max(computing, absl::ZeroDuration()) + steps * kReadCostPerStep;
  }

  void NoteSnapshot(size_t bytes) {
    replay_cost_ = absl::ZeroDuration();
    write_cost_ = std::max(kLeastWriteCost, bytes * kWriteCostPerByte);
  }

  bool due() const { return replay_cost_ >= 10 * write_cost_; }
  bool up_to_date() const { return replay_cost_ == absl::ZeroDuration(); }

 private:
  // Rough estimates, which were not tuned. An error in them only shifts that balance.
  static constexpr absl::Duration kReadCostPerStep = absl::Microseconds(10);
  static constexpr absl::Duration kWriteCostPerByte = absl::Nanoseconds(10);
  static constexpr absl::Duration kLeastWriteCost = absl::Milliseconds(2);

  absl::Duration replay_cost_;
  absl::Duration write_cost_ = kLeastWriteCost;
};

}  // namespace natgrad::server
