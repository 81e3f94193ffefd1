// A wrapper for noisy problems that evaluates promising points repeatedly. Without repeats the
// Incumbent would have no estimates to compare, and the best point would be the luckiest draw.
#pragma once

#include <memory>

#include "core/optimizer.h"
#include "core/problem.h"

namespace natgrad {

// Each further run makes luckier draws, which look like gains, so restarts would never stop. A
// noisy search with a continuous variable therefore ends after this many runs, unless it has a
// budget or the option "restarts". The value is a heuristic.
inline constexpr int kMaxNoisyRuns = 5;

// Repeats points on two occasions:
// - In "rounds", it repeats the "leader" (the best single draw) and the center of the distribution.
//   A round comes each time the number of results has doubled, when a run has ended, and at the end
//   of the budget or of the search.
// - It repeats at once any point that may meet the target (incumbent/target_candidates.h).
//
// `inner` does not see the results of repeats. It sees noisy constraints with a safety margin added
// (incumbent/constraint_noise.h).
//
// All of this is for one objective. With several, this returns WithFrontRepeats (front_repeats.h).
std::unique_ptr<Optimizer> WithRepeats(std::unique_ptr<Optimizer> inner, const Problem& problem);

}  // namespace natgrad
