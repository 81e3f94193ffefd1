// One descent, from its start until nothing near it is better.
//
// It alternates between slopes and a line search. Whenever a line fails it turns to the next source
// of slopes: told, forward differences, central ones, wide ones. A round of scouts comes last.
#pragma once

#include <cstdint>
#include <memory>

#include "core/optimizer.h"

namespace natgrad {

// Lengths are in the units of a Chart.
struct DescentSettings {
  double step_size = 1;
  double spacing = 1e-7;  // Of forward differences.
  int memory = 20;
  int population = 1;
};

// The first run starts at the first guess or the middle of each range, and later ones at random.
std::unique_ptr<Optimizer> MakeDescentRun(const Space& space, const DescentSettings& settings,
                                          bool first, uint64_t seed);

}  // namespace natgrad
