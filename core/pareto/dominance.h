// Pareto dominance between vectors of objectives, all of which are minimized.
#pragma once

#include <span>
#include <vector>

namespace natgrad {

// One result's objectives, as Outcome::Values gives them.
using Values = std::vector<double>;

// Whether `left` is worse than `right` in no objective.
inline bool Covers(std::span<const double> left, std::span<const double> right) {
  for (size_t i = 0; i < left.size(); ++i) {
    if (left[i] > right[i]) return false;
  }
  return true;
}

// Whether `left` is better than `right` in one objective, and worse in none.
inline bool Dominates(std::span<const double> left, std::span<const double> right) {
  return Covers(left, right) && !Covers(right, left);
}

// The positions of the vectors that no other dominates, in rising order. Equal vectors all stay.
std::vector<int> NonDominated(std::span<const Values> vectors);

}  // namespace natgrad
