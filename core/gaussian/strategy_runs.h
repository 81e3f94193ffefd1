// What the algorithms of the Gaussian family share: their limits, their common options and their
// restarts. docs/reference/algorithms.md lists the options.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "core/gaussian/strategy.h"
#include "core/problem.h"
#include "core/support/option_reader.h"
#include "core/wrappers/restarts.h"

namespace natgrad {

// Of all choices together; each sample goes through them.
inline constexpr int kMaxChoiceOptions = 1'000'000;

// For a strategy that factors its covariance in every generation.
inline constexpr int kMaxEagerDimension = 500;

struct StrategyPlan {
  std::string algorithm;
  StrategyFactory make_strategy;
  std::optional<int> population = {};  // Unset: DefaultPopulation.
  bool adopt_late = false;             // As in RunSettings.
};

// The runs alone, for an algorithm that wraps each of them.
absl::StatusOr<RunFactory> StrategyRuns(const StrategyPlan& plan, const Problem& problem,
                                        OptionReader& options);

absl::StatusOr<std::unique_ptr<Optimizer>> MakeWithRestarts(const StrategyPlan& plan,
                                                            const Problem& problem,
                                                            OptionReader& options);

}  // namespace natgrad
