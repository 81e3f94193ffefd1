#pragma once

#include <memory>

#include "core/optimizer.h"
#include "core/space/rounding_grid.h"

namespace natgrad {

// Rounds each proposed point. `inner` gets the result for the point that it proposed, so it goes on
// searching continuous variables. Without grids, this is `inner` itself.
std::unique_ptr<Optimizer> WithRoundedPoints(std::unique_ptr<Optimizer> inner, RoundingGrids grids);

}  // namespace natgrad
