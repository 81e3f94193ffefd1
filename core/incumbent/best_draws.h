// The best single results ("draws") of a noisy search, whose points are the ones worth repeating.
//
// Under noisy constraints, the best draw is often feasible only by luck. So the best draw is kept
// for each whole "clearance": the number of standard deviations of noise by which a result
// satisfies its constraints (constraint_noise.h).
#pragma once

#include <array>
#include <optional>

#include "core/space/space.h"
#include "core/support/archive.h"

namespace natgrad {

class BestDraws {
 public:
  // Normal noise practically never spans more standard deviations than this.
  static constexpr int kMaxClearance = 6;

  // Records a feasible result. An infinite `clearance` means that no constraint is known to be
  // noisy, and counts as zero.
  void Add(const Point& point, double value, double clearance);

  bool empty() const { return !by_clearance_.front(); }

  // The point of the best draw with at least this clearance. If there is none, that of the best
  // draw with the greatest clearance. Requires !empty().
  const Point& Leader(int clearance) const;

  void Transfer(Archive& archive) { archive(by_clearance_); }

 private:
  struct Draw {
    void Transfer(Archive& archive) { archive(point, value); }

    Point point;
    double value = 0;
  };

  std::array<std::optional<Draw>, kMaxClearance + 1> by_clearance_;
};

}  // namespace natgrad
