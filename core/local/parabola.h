// Parabolas through the values of a function of one variable.
#pragma once

#include <cmath>

#include "core/space/variable.h"

namespace natgrad {

// A point at which the function has been evaluated.
struct Knot {
  template <typename Archive>
  void Transfer(Archive& archive) {
    archive(at, value);
  }

  double at = 0;
  double value = 0;
};

// curvature * (t - vertex)^2 + constant. A parabola without a minimum has its vertex at infinity.
struct Parabola {
  static Parabola Through(const Knot& left, const Knot& middle, const Knot& right) {
    const double slope = (middle.value - left.value) / (middle.at - left.at);
    const double next_slope = (right.value - middle.value) / (right.at - middle.at);
    return WithSlope((left.at + middle.at) / 2, slope, (next_slope - slope) / (right.at - left.at));
  }

  // The parabola through `start` and `end` that has the given slope at `start`.
  static Parabola Tangent(const Knot& start, double slope, const Knot& end) {
    const double width = end.at - start.at;
    return WithSlope(start.at, slope, ((end.value - start.value) / width - slope) / width);
  }

  static Parabola WithSlope(double at, double slope, double curvature) {
    if (!(curvature > 0 && curvature < kInfinity)) return {};
    return {.vertex = at - slope / (2 * curvature), .curvature = curvature};
  }

  // How far the minimum lies below the value at `at`.
  double DepthFrom(double at) const {
    return curvature > 0 ? curvature * (vertex - at) * (vertex - at) : kInfinity;
  }

  double vertex = kInfinity;
  double curvature = 0;
};

}  // namespace natgrad
