// "nelder-mead": the simplex method (simplex.h, lookahead.h) in the search coordinates of a space,
// which take care of bounds and levels. A choice is treated as an ordinal. On a manifold the
// coordinates touch the best vertex, so a centroid is one step of Karcher's mean from there.
//
// A simplex can collapse where there is no minimum. So a run builds a new one at its best point,
// and ends only when that leads back there. docs/reference/algorithms.md lists the options.
#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "core/optimizer.h"
#include "core/problem.h"
#include "core/support/option_reader.h"

namespace natgrad {

// A step takes n^2 operations, and a new simplex n^3.
inline constexpr int kMaxSimplexDimension = 500;

absl::StatusOr<std::unique_ptr<Optimizer>> MakeNelderMead(const Problem& problem,
                                                          OptionReader& options);

}  // namespace natgrad
