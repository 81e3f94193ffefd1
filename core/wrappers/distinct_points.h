#pragma once

#include <cstdint>
#include <memory>

#include "core/optimizer.h"
#include "core/space/space.h"

namespace natgrad {

// A space of at most this many points, or of no more than the budget, is searched to its end even
// after the algorithm has converged.
inline constexpr int kSmallSpace = 1024;

// A withdrawn point has no result, so it may be handed out again, this many times in all.
inline constexpr int kMaxWithdrawals = 3;

// For a discrete space without noise: never hands out a point that has a result or is in flight.
// When `inner` repeats one it gets the known outcome, and after too many repeats an unseen point
// nearby is handed out instead. Memory is a hash and an outcome for each point.
std::unique_ptr<Optimizer> WithDistinctPoints(std::unique_ptr<Optimizer> inner, const Space& space,
                                              uint64_t seed);

}  // namespace natgrad
