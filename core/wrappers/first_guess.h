// A wrapper that evaluates the user's first guess first, so that the best result is never worse
// than that guess.
#pragma once

#include <cstdint>
#include <memory>

#include "core/optimizer.h"
#include "core/space/space.h"

namespace natgrad {

// Variables without a guess are sampled at random. `inner` receives the result as an imported one.
std::unique_ptr<Optimizer> WithFirstGuess(std::unique_ptr<Optimizer> inner, const Space& space,
                                          uint64_t seed);

}  // namespace natgrad
