#pragma once

#include <memory>

#include "core/optimizer.h"
#include "core/problem.h"

namespace natgrad {

// Longer runs keep making luckier draws, which look like gains. So a noisy search with a continuous
// variable ends after this many, unless it has a budget or the option "restarts".
inline constexpr int kMaxNoisyRuns = 5;

// For noisy problems, where the best would otherwise be the luckiest draw. It repeats points, so
// that the Incumbent has estimates to judge by:
// - In rounds, the best single draw and the distribution's center. A round comes each time the
//   number of results has doubled, when a run has ended, and at the end of the budget or the
//   search.
// - At once, any point that may meet the target (core/incumbent/target_candidates.h).
//
// The inner optimizer does not see these results. It sees noisy constraints with a margin added
// (core/incumbent/constraint_noise.h).
std::unique_ptr<Optimizer> WithRepeats(std::unique_ptr<Optimizer> inner, const Problem& problem);

}  // namespace natgrad
