// Turns a Strategy into a complete algorithm. This is what the Gaussian family shares: size limits,
// the options "population", "step_size" and "restart_schedule", and restarts.
//
// docs/reference/algorithms.md lists the options.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "core/gaussian/run/gaussian_run.h"
#include "core/gaussian/strategy.h"
#include "core/problem.h"
#include "core/support/option_reader.h"
#include "core/wrappers/restarts.h"

namespace natgrad {

// The most options that all choices together may have. Drawing a sample takes time in proportion.
inline constexpr int kMaxChoiceOptions = 1'000'000;

// The greatest dimension for a strategy that spends O(n^3) on its covariance in every generation.
inline constexpr int kMaxEagerDimension = 500;

// What distinguishes one algorithm of the family from another.
struct StrategyPlan {
  std::string algorithm;
  StrategyFactory make_strategy;
  std::optional<int> population = {};  // Unset: DefaultPopulation.
  bool late_counts_as_fresh = false;   // As in RunSettings.
};

// Checks the space, and returns the settings of a first run. Reads "population" and "step_size".
absl::StatusOr<RunSettings> ReadRunSettings(const StrategyPlan& plan, const Space& space,
                                            OptionReader& options);

// Makes single runs without the restarts around them, for an algorithm that wraps each run.
absl::StatusOr<RunFactory> StrategyRuns(const StrategyPlan& plan, const Problem& problem,
                                        OptionReader& options);

// Makes the complete algorithm: those runs, one after another.
absl::StatusOr<std::unique_ptr<Optimizer>> MakeWithRestarts(const StrategyPlan& plan,
                                                            const Problem& problem,
                                                            OptionReader& options);

}  // namespace natgrad
