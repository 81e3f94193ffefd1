// The best single draws of a noisy search, which are the points worth repeating.
//
// Under noisy constraints the very best is often feasible only by luck. So one draw is kept for
// each clearance: the number of standard deviations by which it keeps the constraints.
#pragma once

#include <array>
#include <optional>

#include "core/space/space.h"
#include "core/support/archive.h"

namespace natgrad {

class BestDraws {
 public:
  static constexpr int kMaxClearance = 6;

  // For a feasible result. An infinite clearance says that no constraint is known to be noisy.
  void Add(const Point& point, double value, double clearance);

  bool empty() const { return !by_clearance_.front(); }

  // The best draw with at least this clearance, or else with the greatest that any has. There must
  // be a draw.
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
