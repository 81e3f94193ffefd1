// The mean and the standard deviation of values that come one by one. The deviation is kept as its
// half, which unlike the whole cannot overflow.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

namespace natgrad {

// Welford's update, arranged so that it cannot overflow. `count` includes the new value, and both
// statistics start at zero.
inline void AddToRunningMean(double value, int count, double& mean, double& half_deviation) {
  const auto n = static_cast<double>(count);
  if (count > 1) {
    half_deviation = std::hypot(half_deviation * std::sqrt((n - 2) / (n - 1)),
                                (value / 2 - mean / 2) / std::sqrt(n));
  }
  mean += value / n - mean / n;
}

// Requires at least two values.
inline double StandardErrorOfMean(int count, double half_deviation) {
  return std::min(2 / std::sqrt(count) * half_deviation, std::numeric_limits<double>::max());
}

}  // namespace natgrad
