// The selection weights of IGO (igo.h). A result at quantile u of its batch, where 0 is the best,
// has the weight w(u). Only ranks matter, so no increasing transformation of the objective changes
// a run.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/outcome.h"

namespace natgrad {

// A weight function w. Each shape is scaled so that its positive part integrates to 1.
struct QuantileWeights {
  enum class Shape : uint8_t {
    kLinear,      // 4 (1 - 2 u)
    kTruncation,  // 1 / selection up to u = selection, and then 0.
    kSigned,      // 2 for the better half, and -2 for the worse.
  };

  // Returns a weight for each outcome: the integral of w over the quantiles that the outcome
  // covers. Outcomes that tie share their integral equally.
  std::vector<double> Of(std::span<const Outcome> outcomes) const;

  Shape shape = Shape::kLinear;
  double selection = 0.5;
};

}  // namespace natgrad
