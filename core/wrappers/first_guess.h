#pragma once

#include <cstdint>
#include <memory>

#include "core/optimizer.h"
#include "core/space/space.h"

namespace natgrad {

// Proposes the space's first guess before anything else, so that the best result is never worse
// than it. Variables without a guess are sampled. `inner` gets the result as an imported one.
std::unique_ptr<Optimizer> WithFirstGuess(std::unique_ptr<Optimizer> inner, const Space& space,
                                          uint64_t seed);

}  // namespace natgrad
