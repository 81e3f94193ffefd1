// "igo" on the normal distributions, for a space that the categorical family cannot take.
#pragma once

#include <memory>
#include <optional>

#include "absl/status/statusor.h"
#include "core/gaussian/strategy.h"
#include "core/optimizer.h"
#include "core/problem.h"
#include "core/support/option_reader.h"

namespace natgrad {

// The natural gradient is the same in all parameters, but a step of finite length is not.
struct GaussianIgoSettings {
  // A straight step in (E[x], E[x x']) is the smoothed cross-entropy method. Otherwise the step is
  // in the mean and the covariance, which is the rank-mu update, and the mean takes a whole one.
  bool in_expectations = false;
  double selection = 0.25;                   // The best share of a generation, with equal weights.
  std::optional<double> learning_rate = {};  // Unset: as long as the selected samples can bear.
};

StrategyFactory GaussianIgoStrategy(const GaussianIgoSettings& settings);

absl::StatusOr<std::unique_ptr<Optimizer>> MakeGaussianIgo(const Problem& problem,
                                                           OptionReader& options);

}  // namespace natgrad
