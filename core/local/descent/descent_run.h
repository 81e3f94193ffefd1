// One run of "riemannian-gd", from its start until no point near it is better.
//
// The run alternates between measuring the gradient ("slopes") and a line search. Whenever a line
// search fails, it turns to the next source of slopes: those told with the results, forward
// differences, central differences, and widely spaced ones. When all have failed, a round of random
// points (scouts.h) either finds a way on or ends the run.
#pragma once

#include <cstdint>
#include <memory>

#include "core/optimizer.h"

namespace natgrad {

// Lengths are in the units of a Chart.
struct DescentSettings {
  double step_size = 1;
  double spacing = 1e-7;  // The step of forward differences.
  int memory = 20;        // The number of steps that L-BFGS remembers.
  int population = 1;
};

// The first run starts at the first guess or the middle of each range, and later ones at random.
std::unique_ptr<Optimizer> MakeDescentRun(const Space& space, const DescentSettings& settings,
                                          bool first, uint64_t seed);

}  // namespace natgrad
