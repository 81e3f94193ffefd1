// One run of an evolution strategy over a space, from a start until it converges.
//
// Propose never waits. An update takes as many results as there were points in flight, if that is
// more than the population. Late and imported results enter it as injected samples. A population's
// worth of imports whose best beats the run moves the run there.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "core/gaussian/strategy.h"
#include "core/optimizer.h"
#include "core/problem.h"

namespace natgrad {

// A result that arrives after more updates than this is left out.
inline constexpr int kMaxStaleness = 10;

struct RunSettings {
  std::string algorithm;
  StrategyFactory make_strategy;
  int population = 0;  // The least number of results in an update; at least 2.
  double step_size = 1;
  bool random_start = false;  // Instead of SearchCoordinates::start.
};

// The problem's own seed and options are not used.
std::unique_ptr<Optimizer> MakeGaussianRun(const Problem& problem, RunSettings settings,
                                           uint64_t seed);

}  // namespace natgrad
