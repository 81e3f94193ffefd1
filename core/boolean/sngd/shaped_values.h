// The targets of a regression: the results' values or ranks, standardized to mean 0 and variance 1.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/outcome.h"

namespace natgrad {

struct ShapedValues {
  // Returns nothing if an outcome has failed or is infeasible, which only a rank can express.
  static std::optional<ShapedValues> Raw(std::span<const Outcome> outcomes);
  static ShapedValues Ranks(std::span<const Outcome> outcomes);

  std::vector<double> targets;  // All zero if the results are equal.
  bool of_ranks = false;
  // A value or a centered rank is mean + deviation * target.
  double mean = 0;
  double deviation = 0;
};

}  // namespace natgrad
