// Puts the objectives on a common scale, on which the front spans about 0 to 1 in each.
#pragma once

#include <algorithm>
#include <vector>

#include "core/outcome.h"

namespace natgrad::como {

// Objective number `k` of a successful outcome, without the copy that Outcome::Values makes.
inline double ObjectiveOf(const Outcome& outcome, int k) {
  return k == 0 ? outcome.value : outcome.other_values[k - 1];
}

struct ObjectiveScale {
  // Scaled values are clamped to this, so that a product of kMaxObjectives of them is finite.
  static constexpr double kFarthest = 1e50;

  int size() const { return static_cast<int>(origins.size()); }

  double Scaled(int k, double value) const {
    return std::clamp((value / 2 - origins[k] / 2) / half_units[k], -kFarthest, kFarthest);
  }
  double Scaled(int k, const Outcome& outcome) const { return Scaled(k, ObjectiveOf(outcome, k)); }

  template <typename Archive>
  void Transfer(Archive& archive) {
    archive(origins, half_units);
  }

  std::vector<double> origins;
  // Positive. They are halved because the difference of two finite values may overflow.
  std::vector<double> half_units;
};

}  // namespace natgrad::como
