// A wrapper for the generational schedule, under which the points of a search depend on neither the
// number of workers nor the order of their results.
#pragma once

#include <memory>

#include "core/optimizer.h"

namespace natgrad {

// Takes GenerationSize() points from `inner` at once. When all have a result or are withdrawn, it
// passes those on in the order in which the points were drawn, followed by any imported results.
std::unique_ptr<Optimizer> WithGenerations(std::unique_ptr<Optimizer> inner, bool noisy);

}  // namespace natgrad
