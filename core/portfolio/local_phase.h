// Runs local searches beside a global optimizer, on a space whose free variables are continuous.
#pragma once

#include <cstdint>
#include <memory>

#include "core/optimizer.h"
#include "core/space/space.h"

namespace natgrad {

// The limit on the dimension, since the local searches keep an n by n matrix.
inline constexpr int kMaxLocalDimension = 1'000;

// Shares the evaluations between `global` and the local searches (local_searches.h), which go
// first. Whenever a local search waits for a result, `global` proposes instead. The local searches
// cannot handle constraints, so they end at the first infeasible result. They do not begin on a
// budget of only a few gradients.
std::unique_ptr<Optimizer> WithLocalPhase(std::unique_ptr<Optimizer> global, const Space& space,
                                          uint64_t seed);

}  // namespace natgrad
