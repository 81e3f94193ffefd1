// A wrapper for parameters with a limited precision, such as those that a simulator's input file
// holds with a fixed number of digits.
#pragma once

#include <memory>

#include "core/optimizer.h"
#include "core/space/rounding_grid.h"

namespace natgrad {

// Rounds each proposed point to `grids`. `inner` receives the result under the unrounded point that
// it proposed, so its search stays continuous. Without grids, this returns `inner` itself.
std::unique_ptr<Optimizer> WithRoundedPoints(std::unique_ptr<Optimizer> inner, RoundingGrids grids);

}  // namespace natgrad
