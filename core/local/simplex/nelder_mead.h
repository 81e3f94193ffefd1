// The algorithm "nelder-mead": the simplex method (simplex.h, lookahead.h) in the search
// coordinates of a space, which take care of bounds and levels. A choice is treated as an ordinal.
// On a manifold the coordinates are those of the tangent space at the best vertex, so a centroid is
// one step of the iteration for the Karcher mean.
//
// A simplex can collapse where there is no minimum. So a run then builds a new simplex at its best
// point, and ends only when that one returns to the same point. docs/reference/algorithms.md lists
// the options.
#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "core/optimizer.h"
#include "core/problem.h"
#include "core/support/option_reader.h"

namespace natgrad {

// The limit on the dimension. A step takes O(n^2) operations, and a new simplex O(n^3).
inline constexpr int kMaxSimplexDimension = 500;

absl::StatusOr<std::unique_ptr<Optimizer>> MakeNelderMead(const Problem& problem,
                                                          OptionReader& options);

}  // namespace natgrad
