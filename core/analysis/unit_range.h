#pragma once

#include <algorithm>
#include <span>
#include <vector>

namespace natgrad {

// A function's values moved and scaled into [0, 1], so that tolerances need no units.
struct UnitRange {
  explicit UnitRange(std::span<const double> given) : values(given.begin(), given.end()) {
    const auto [least, most] = std::ranges::minmax(given);
    offset = least;
    scale = most > least ? most - least : 1;
    for (double& value : values) value = (value - offset) / scale;
  }

  double Original(double value) const { return offset + scale * value; }

  std::vector<double> values;
  double offset;
  double scale;
};

}  // namespace natgrad
