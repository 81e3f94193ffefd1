// Lets the model-based search (core/local/planning) lead, and hands over to a successor when the
// budget is large enough for that one to do better. Meanwhile the successor gets each result as an
// import, so it begins at the best point, with the shape of the good ones.
// docs/internals/portfolio.md has the rules.
#pragma once

#include <memory>

#include "core/optimizer.h"
#include "core/problem.h"

namespace natgrad {

// Whether the space has between 1 and kMaxKernelDimension model coordinates.
bool SuitsModelPhase(const Space& space);

std::unique_ptr<Optimizer> WithModelPhase(std::unique_ptr<Optimizer> successor,
                                          const Problem& problem);

}  // namespace natgrad
