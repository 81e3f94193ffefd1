// Makes the results of evaluations that were stopped early safe for any algorithm.
#pragma once

#include <memory>

#include "core/optimizer.h"

namespace natgrad {

// Passes a stopped result on in a form that ranks behind the best full result, and that has no
// invented numbers. If results consist of one value, and a full one is known, that is the guess.
// Otherwise it is marked as failed, so that it ranks last and no model of the outputs reads it.
//
// Both forms keep Outcome::stopped_early and the guess, for the parts that must tell a guess from a
// measurement, or a stop from a failure.
std::unique_ptr<Optimizer> WithStoppedResults(std::unique_ptr<Optimizer> inner);

}  // namespace natgrad
