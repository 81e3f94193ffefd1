// A wrapper for noisy problems with several objectives, which evaluates the members of the front
// repeatedly. Without repeats, the front would consist of the luckiest draws.
#pragma once

#include <memory>

#include "core/optimizer.h"
#include "core/problem.h"

namespace natgrad {

// A few repeats go out during the search, and most once the search has used its part of the budget
// or has converged. Together they take at most a quarter of the proposals. RepeatChooser says which
// points they go to.
//
// `inner` does not see the results of repeats, and its budget does not include them.
std::unique_ptr<Optimizer> WithFrontRepeats(std::unique_ptr<Optimizer> inner,
                                            const Problem& problem);

}  // namespace natgrad
