// Objectives and counts for the tests of mixed spaces and warm starts.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <vector>

#include "tests/core/driver.h"

namespace natgrad {

inline constexpr int kMissed = std::numeric_limits<int>::max();

inline Parameter Reals(int size) {
  return {"x", Vector{.size = size, .lower = {-5}, .upper = {5}}};
}

// Zero where every element is `center`. A reflection turns its axes away from the coordinates.
inline double TiltedBowl(std::span<const double> x, double condition, double center = 1) {
  const int n = x.size();
  double along = 0;
  for (int i = 0; i < n; ++i)
    along += (x[i] - center) * (i + 1) * 6 / (n * (n + 1.0) * (2 * n + 1));
  double sum = 0;
  for (int i = 0; i < n; ++i) {
    sum += std::pow(condition, i / (n - 1.0)) * std::pow(x[i] - center - 2 * along * (i + 1), 2);
  }
  return sum;
}

// The evaluations until the best result is at most `target`, or kMissed.
inline int EvaluationsTo(Driver& driver, double target, int limit, int workers = 1) {
  for (int total = driver.points().size() + 1; total <= limit; ++total) {
    driver.Advance(total, workers);
    if (workers == 1 && driver.in_flight() > 0) driver.Tell();
    if (driver.best().feasible() && driver.best().value <= target) return total;
  }
  return kMissed;
}

// Of `count(seed)` for five seeds, least first.
template <typename Count>
std::vector<int> OverSeeds(Count count) {
  std::vector<int> counts;
  for (uint64_t seed = 1; seed <= 5; ++seed) counts.push_back(count(seed));
  std::ranges::sort(counts);
  return counts;
}

}  // namespace natgrad
