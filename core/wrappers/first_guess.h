// A wrapper that evaluates the user's first guess first, so that the best result is never worse
// than that guess.
#pragma once

#include <memory>

#include "core/optimizer.h"
#include "core/problem.h"

namespace natgrad {

// Variables without a guess are sampled at random. `inner` receives the result as an imported one.
std::unique_ptr<Optimizer> WithFirstGuess(std::unique_ptr<Optimizer> inner, const Problem& problem);

}  // namespace natgrad
