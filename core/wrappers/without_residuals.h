// A wrapper that removes the residuals and the pieces from results, for an algorithm that does not
// model them. The algorithm would otherwise keep up to 800 kB with each result that it remembers,
// in memory and in its snapshots.
#pragma once

#include <memory>

#include "core/optimizer.h"

namespace natgrad {

std::unique_ptr<Optimizer> WithoutResiduals(std::unique_ptr<Optimizer> inner);

}  // namespace natgrad
