// Estimates the noise in each constraint from repeated evaluations of a point, and derives safety
// margins from it.
//
// The optimum usually lies on a constraint, where noise violates that constraint in half of the
// results. To find a point that is reliably feasible, the search must aim some standard deviations
// inside.
#pragma once

#include <cstdint>
#include <vector>

#include "core/outcome.h"
#include "core/support/archive.h"

namespace natgrad {

class ConstraintNoise {
 public:
  // Records any result, with the StableHash of its point. The noise is estimated from consecutive
  // repeats of one point.
  void Observe(uint64_t hash, const Outcome& outcome, bool is_repeat);

  // The least number of standard deviations by which a feasible outcome satisfies a noisy
  // constraint. Infinite if no constraint is known to be noisy.
  double Clearance(const Outcome& outcome) const;

  // Returns the outcome with each constraint raised by `deviations` of its standard deviations, or
  // by less where that might leave no feasible point.
  Outcome Tightened(Outcome outcome, double deviations) const;

  void Transfer(Archive& archive) {
    archive(half_deviations_, greatest_slacks_, differences_, last_hash_, last_constraints_);
  }

 private:
  // Half of each constraint's standard deviation, which unlike the whole cannot overflow.
  std::vector<double> half_deviations_;
  // The greatest amount by which a feasible result has satisfied each constraint.
  std::vector<double> greatest_slacks_;
  int64_t differences_ = 0;  // The pairs of repeats seen so far.

  // The point and the constraints of the last repeat.
  uint64_t last_hash_ = 0;
  std::vector<double> last_constraints_;
};

}  // namespace natgrad
