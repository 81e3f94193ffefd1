// How much each constraint varies between results at one point, and the margins that follow.
//
// The optimum usually lies on a constraint, where noise breaks it in half of the results. A search
// that is to find a reliable point must aim some standard deviations inside.
#pragma once

#include <cstdint>
#include <vector>

#include "core/outcome.h"
#include "core/support/archive.h"

namespace natgrad {

class ConstraintNoise {
 public:
  // Takes every result, with the hash of its point. Only repeats tell of the noise.
  void Observe(uint64_t hash, const Outcome& outcome, bool is_repeat);

  // By how many standard deviations a feasible outcome keeps its tightest noisy constraint.
  // Infinite if none is known to be noisy.
  double Clearance(const Outcome& outcome) const;

  // The outcome with each constraint raised by so many of its standard deviations, or by less if
  // that might leave no feasible point.
  Outcome Tightened(Outcome outcome, double deviations) const;

  void Transfer(Archive& archive) {
    archive(half_deviations_, greatest_slacks_, differences_, last_hash_, last_constraints_);
  }

 private:
  std::vector<double> half_deviations_;  // Unlike the whole ones, they cannot overflow.
  std::vector<double> greatest_slacks_;  // Among the feasible results.
  int64_t differences_ = 0;

  // Of the last repeat.
  uint64_t last_hash_ = 0;
  std::vector<double> last_constraints_;
};

}  // namespace natgrad
