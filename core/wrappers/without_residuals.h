#pragma once

#include <memory>

#include "core/optimizer.h"

namespace natgrad {

// Passes results on without their residuals, for an algorithm that has no use for them. It would
// otherwise keep up to 800 kB with each result that it remembers, in memory and in its snapshots.
std::unique_ptr<Optimizer> WithoutResiduals(std::unique_ptr<Optimizer> inner);

}  // namespace natgrad
