#pragma once

#include <memory>

#include "core/optimizer.h"

namespace natgrad {

// Draws GenerationSize() points at once, and passes their results on in the order drawn when all
// are in. So the points depend on neither the number of workers nor the order of their results.
// Imported results follow at the end of the generation.
std::unique_ptr<Optimizer> WithGenerations(std::unique_ptr<Optimizer> inner, bool noisy);

}  // namespace natgrad
