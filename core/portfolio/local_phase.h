#pragma once

#include <cstdint>
#include <memory>

#include "core/optimizer.h"
#include "core/space/space.h"

namespace natgrad {

// The searches keep a matrix of this size squared.
inline constexpr int kMaxLocalDimension = 1'000;

// For a space whose free variables are continuous.
// Shares the evaluations between `global` and local searches (local_searches.h), which go first.
// Whenever those wait for a result, `global` gets the ask. They know no constraints and end at the
// first infeasible result, and they do not begin on a budget of only a few gradients.
std::unique_ptr<Optimizer> WithLocalPhase(std::unique_ptr<Optimizer> global, const Space& space,
                                          uint64_t seed);

}  // namespace natgrad
