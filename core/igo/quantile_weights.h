// The weight w(u) of a result at quantile u of its batch, where 0 is the best.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/outcome.h"

namespace natgrad {

// The positive part of each shape has the integral 1.
struct QuantileWeights {
  enum class Shape : uint8_t {
    kLinear,      // 4 (1 - 2 u)
    kTruncation,  // 1 / selection up to u = selection, and then 0.
    kSigned,      // 2 for the better half, and -2 for the worse.
  };

  // Each outcome gets the integral of w over its quantiles. Ties share theirs equally.
  std::vector<double> Of(std::span<const Outcome> outcomes) const;

  Shape shape = Shape::kLinear;
  double selection = 0.5;
};

}  // namespace natgrad
