// One run of an evolution strategy over a space, from its start until it converges. The run turns a
// Strategy into an Optimizer, and adds what a textbook strategy lacks:
// - Asynchrony. Propose never waits, and the size of a generation follows the number of points in
//   flight (in_flight_counter.h). A late result's step is recomputed under the current distribution
//   and clipped, as in Hansen, "Injecting External Solutions Into CMA-ES" (arXiv:1110.4181).
// - Imported results, which join a generation or move the run (encoding/imports.h).
// - Constraints, which change the ranking (constraints/lagrangian.h).
// - Noise, which changes the population (noise/noise_control.h).
// - A local search over discrete variables before the run ends (encoding/excursions.h).
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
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
  bool random_start = false;  // Whether to start at a random point, not SearchCoordinates::start.
  // Whether a late result counts like a fresh sample, and so may get a negative weight. Otherwise
  // it counts as injected. This helps CMA-ES, where negative weights shape only the covariance, but
  // would mislead NES, where they also move the mean.
  bool late_counts_as_fresh = false;
  std::optional<Point> start = {};  // If set, the run starts there, and favours its choices.
};

// The run uses `seed` and `settings`, and ignores the seed and the options of `problem`.
std::unique_ptr<Optimizer> MakeGaussianRun(const Problem& problem, RunSettings settings,
                                           uint64_t seed);

}  // namespace natgrad
