// Lets a model-based search (core/local/planning) lead, and hands over to another search when the
// budget outgrows it. The other search gets each result as an import meanwhile, so it begins at the
// best one, with the shape of the good ones.
#pragma once

#include <memory>

#include "core/optimizer.h"
#include "core/problem.h"

namespace natgrad {

// Whether it has at most kMaxKernelDimension model coordinates.
bool SuitsModelPhase(const Space& space);

std::unique_ptr<Optimizer> WithModelPhase(std::unique_ptr<Optimizer> successor,
                                          const Problem& problem);

}  // namespace natgrad
