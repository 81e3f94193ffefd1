// Counts a run's points in flight, and says how many results an update should take.
//
// Workers that ask as soon as they are free make results late. With far fewer results in an update
// than workers the search would diverge, and with as many it would update too seldom. A caller that
// waits for whole batches makes none late, so there an update takes the batch.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "core/support/archive.h"

namespace natgrad {

// A result that arrives after more updates than this is left out, and its point no longer
// counts as in flight.
inline constexpr int kMaxStaleness = 20;

// An age is the number of updates since a point was proposed, and at most kMaxStaleness.
class Fleet {
 public:
  void Launch() {
    ++by_age_[0];
    size_ = std::max(size_, ++in_flight_);
  }

  void Land(int64_t age) {
    --by_age_[age];
    --in_flight_;
  }

  void Withdraw(int64_t age) {
    Land(age);
    --size_;
  }

  // After each update.
  void Age() {
    in_flight_ -= by_age_.back();
    std::shift_right(by_age_.begin(), by_age_.end(), 1);
    by_age_[0] = 0;
    size_ = in_flight_;
  }

  // The results that are enough for an update when a new point is asked for.
  int Population(int least) const {
    if (size_ <= least) return least;
    return std::clamp(static_cast<int>(1.5 * std::sqrt(1.0 * least * size_)), size_ / 2, size_);
  }

  // The results that are enough while nothing is asked for.
  int ResultsToAwait(int least) const { return in_flight_ == 0 ? least : std::max(least, size_); }

  void Transfer(Archive& archive) { archive(by_age_, in_flight_, size_); }

 private:
  std::array<int, kMaxStaleness + 1> by_age_ = {};
  int in_flight_ = 0;
  int size_ = 0;  // The most in flight since the last update, less those withdrawn.
};

}  // namespace natgrad
