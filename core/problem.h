#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "core/space/rounding_grid.h"
#include "core/space/space.h"

namespace natgrad {

struct OptionValue {
  std::variant<bool, double, std::string, std::vector<OptionValue>> value;
};

using Options = std::map<std::string, OptionValue>;

// All that is fixed when an optimizer is made.
struct Problem {
  Space space;
  uint64_t seed = 0;
  bool noisy = false;
  // Whether each generation ends before the next begins, which makes the points independent of
  // the number of workers and the order of their results.
  bool generational = false;
  Options options = {};
  // Whether the goal has limits. Results may bring constraints even if it has none.
  bool constrained = false;
  // Of the continuous variables that are handed out with a limited number of digits.
  RoundingGrids grids = {};
};

}  // namespace natgrad
