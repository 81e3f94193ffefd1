// Notices that an objective has a fixed penalty value, such as 1e9 for "never settles".
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

namespace natgrad {

// A penalty is the highest value so far, if it has come more than once and lies far above all
// others.
class PenaltyValue {
 public:
  void Observe(double value) {
    least_ = std::min(least_, value);
    if (value > highest_) {
      second_highest_ = highest_;
      highest_ = value;
      highest_count_ = 0;
    }
    if (value == highest_) {
      ++highest_count_;
    } else {
      second_highest_ = std::max(second_highest_, value);
    }
  }

  bool Matches(double value) const {
    return value == highest_ && highest_count_ > 1 && second_highest_ > least_ &&
           highest_ - second_highest_ > kGapOverRange * (second_highest_ - least_);
  }

  template <typename Archive>
  void Transfer(Archive& archive) {
    archive(least_, second_highest_, highest_, highest_count_);
  }

 private:
  // Not tuned. Across a gap so many times their range, a model cannot tell the other values apart.
  static constexpr double kGapOverRange = 1'000;

  double least_ = std::numeric_limits<double>::max();
  double second_highest_ = std::numeric_limits<double>::lowest();
  double highest_ = std::numeric_limits<double>::lowest();
  int64_t highest_count_ = 0;
};

}  // namespace natgrad
