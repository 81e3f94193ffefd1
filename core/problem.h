// The description of a problem, from which an optimizer is made (registry.h).
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/allowed/allowed_points.h"
#include "core/space/rounding_grid.h"
#include "core/space/space.h"

namespace natgrad {

// The value of an algorithm's option: a flag, a number, a text or a list.
struct OptionValue {
  std::variant<bool, double, std::string, std::vector<OptionValue>> value;
};

// The most objectives that a problem may have. With more, nearly every result is on the front.
inline constexpr int kMaxObjectives = 6;

using Options = std::map<std::string, OptionValue>;

// Everything that stays fixed for the life of an optimizer.
struct Problem {
  Space space;
  uint64_t seed = 0;
  // Whether evaluating one point twice can give different results.
  bool noisy = false;
  // Whether each generation ends before the next begins, which makes the points independent of
  // the number of workers and the order of their results.
  bool generational = false;
  Options options = {};
  // Whether constraints are declared in advance. Results may bring constraints even if this is
  // false.
  bool constrained = false;
  // The grids of the continuous variables that are handed out with a limited number of digits.
  RoundingGrids grids = {};
  // Set by MakeOptimizer if the space has rules, mixtures or conditions.
  std::optional<AllowedPoints> allowed = {};
  // With several objectives, an entry for each: the greatest value that is of interest, or
  // infinity. Empty with one objective.
  std::vector<double> thresholds = {};

  bool has_several_objectives() const { return !thresholds.empty(); }
};

}  // namespace natgrad
