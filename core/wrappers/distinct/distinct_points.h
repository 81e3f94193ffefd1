// A wrapper that keeps a problem without noise from evaluating any point twice.
#pragma once

#include <cstdint>
#include <memory>

#include "core/optimizer.h"
#include "core/problem.h"

namespace natgrad {

// A discrete space with at most this many points, or with no more than the budget, is searched
// exhaustively even after the algorithm has converged. The value is not tuned: it is the price in
// evaluations that a proof of the optimum is taken to be worth.
inline constexpr int kSmallSpace = 1024;

// Never hands out a point that has a result or is in flight. When `inner` proposes such a point, it
// is given that point's result and asked again. After too many repeats, an untried point nearby is
// handed out instead (unseen_points.h). If none can be found, the search ends.
//
// `inner` must already propose only allowed points, on their grids. In a discrete space every point
// is remembered, which is how exhaustion is detected. In any other space only the most recent
// points are (known_points.h).
std::unique_ptr<Optimizer> WithDistinctPoints(std::unique_ptr<Optimizer> inner,
                                              const Problem& problem);

}  // namespace natgrad
