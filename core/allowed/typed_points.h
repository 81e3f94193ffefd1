// Points that miss a rule because their numbers were rounded.
#pragma once

#include <optional>

#include "core/space/rounding_grid.h"
#include "core/space/space.h"

namespace natgrad {

// Returns a rule that the point breaks, if rounding explains every miss that it has.
std::optional<int> FindRuleBrokenByRounding(const Space& space, const Point& point);

// The point must pass Rules::FirstBroken. It stays as it is if it keeps every equality to
// floating-point error. Variables with a grid never move, and no parameter's activity changes.
// Returns a rule that the point misses if no such move exists.
std::optional<int> MoveOntoEqualities(const Space& space, const RoundingGrids& grids, Point& point);

}  // namespace natgrad
