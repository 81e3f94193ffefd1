// The points of a full factorial grid over a bounded space without manifolds.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/problem.h"

namespace natgrad {

// The most combinations that are examined for one grid. Those that break a rule count too, unless
// the space is discrete.
int64_t MaxGridCombinations(const Space& space);

struct GridShape {
  // The number of evenly spaced values of a continuous variable, from bound to bound. A mixture's
  // shares take `levels` - 1 equal steps, which makes Scheffe's simplex lattice. At least 2.
  int levels = 2;
  // Whether an ordered discrete variable with more values is thinned to `levels` of them.
  bool thins = false;
};

// Lists the canonical points that keep the rules, each once. The rules hold as for typed numbers,
// so a point on a rule's boundary may need FinishedPoint. Returns nothing if there are more than
// `max_points`, or if the grid has too many combinations.
std::optional<std::vector<Point>> GridPoints(const Problem& problem, GridShape shape,
                                             int64_t max_points);

}  // namespace natgrad
