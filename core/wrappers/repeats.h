#pragma once

#include <memory>

#include "core/optimizer.h"
#include "core/problem.h"

namespace natgrad {

// Longer runs keep making luckier draws, which look like gains. So a noisy search without a budget
// or the option "restarts" ends after this many.
inline constexpr int kMaxNoisyRuns = 5;

// For noisy problems in which points never repeat by themselves, so that the best would be the
// luckiest draw. Evaluates the distribution's center several times, and the best single draw twice
// more: each time the number of results has doubled, when a run has ended, and most of all at the
// end of the budget or of the search. The Incumbent then has estimates to judge by.
//
// The inner optimizer does not see these results.
std::unique_ptr<Optimizer> WithRepeats(std::unique_ptr<Optimizer> inner, const Problem& problem);

}  // namespace natgrad
