// One run of an evolution strategy over a space, from a start until it converges.
//
// Propose never waits, and the population follows the points in flight (fleet.h). A late result is
// located in the current distribution, with its step clipped.
// Imported results enter as injected samples, and a population's worth of them whose best beats the
// run moves the run there. Constraints change the ranking (lagrangian.h), and noise the population
// (noise_control.h). With discrete variables it ends only after some excursions (excursions.h).
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "core/gaussian/strategy.h"
#include "core/optimizer.h"
#include "core/problem.h"

namespace natgrad {

struct RunSettings {
  std::string algorithm;
  StrategyFactory make_strategy;
  int population = 0;  // The least number of results in an update; at least 2.
  double step_size = 1;
  bool random_start = false;  // Instead of SearchCoordinates::start.
  // Whether a late result counts like a fresh one, negative weight included, and not as injected.
  // That helps a strategy whose bad samples shape only the covariance, and misleads a mean.
  bool adopt_late = false;
};

// The problem's own seed and options are not used.
std::unique_ptr<Optimizer> MakeGaussianRun(const Problem& problem, RunSettings settings,
                                           uint64_t seed);

}  // namespace natgrad
