// The algorithm "igo" (igo.h) with normal distributions, for a space that the categorical family
// cannot take.
#pragma once

#include <memory>
#include <optional>

#include "absl/status/statusor.h"
#include "core/gaussian/strategy.h"
#include "core/optimizer.h"
#include "core/problem.h"
#include "core/support/option_reader.h"

namespace natgrad {

// The direction of the natural gradient does not depend on how the family is parametrized, but the
// end of a finite step does. Ollivier et al. derive both of the steps that these settings select.
struct GaussianIgoSettings {
  // If true, the step is a straight line in (E[x], E[x x']): the paper's IGO-ML, a smoothed
  // cross-entropy method. If false, it is a straight line in the mean and the covariance, with a
  // rate of 1 for the mean: the rank-mu update of CMA-ES.
  bool in_expectations = false;
  // The best share of a generation, which gets equal weights. A quarter is close to the ratio that
  // is optimal for equal weights on the sphere function, about 0.27.
  double selection = 0.25;
  // Unset: mu / (mu + (n + 2)^2 / 3) for mu selected samples, which is about the c_mu of cma-es.
  std::optional<double> learning_rate = {};
};

StrategyFactory GaussianIgoStrategy(const GaussianIgoSettings& settings);

absl::StatusOr<std::unique_ptr<Optimizer>> MakeGaussianIgo(const Problem& problem,
                                                           OptionReader& options);

}  // namespace natgrad
