#include "core/incumbent/best_draws.h"

#include <cmath>

namespace natgrad {

void BestDraws::Add(const Point& point, double value, double clearance) {
  const double known_clearance = std::isinf(clearance) ? 0 : clearance;
  for (int level = 0; level <= kMaxClearance && level <= known_clearance; ++level) {
    std::optional<Draw>& kept = by_clearance_[level];
    if (!kept || value < kept->value) kept = Draw{point, value};
  }
}

const Point& BestDraws::Leader(int clearance) const {
  while (!by_clearance_[clearance]) --clearance;
  return by_clearance_[clearance]->point;
}

}  // namespace natgrad
