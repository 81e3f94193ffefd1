#pragma once

#include <cstdint>
#include <memory>

#include "core/optimizer.h"
#include "core/problem.h"

namespace natgrad {

// A space of at most this many points, or of no more than the budget, is searched to its end even
// after the algorithm has converged.
inline constexpr int kSmallSpace = 1024;

// For a problem without noise: never hands out a point that has a result or is in flight. When
// `inner` repeats one it gets the known value and constraints, and after too many repeats an unseen
// point nearby is handed out instead. If none is found, the search has ended.
//
// `inner` must round its points to the problem's grids. Every point of a discrete space is
// remembered, which is how the space is known to be exhausted. Of any other space only the most
// recent ones are (known_points.h).
std::unique_ptr<Optimizer> WithDistinctPoints(std::unique_ptr<Optimizer> inner,
                                              const Problem& problem);

}  // namespace natgrad
