// Natural evolution strategies: D. Wierstra, T. Schaul, T. Glasmachers, Y. Sun, J. Peters and J.
// Schmidhuber, "Natural Evolution Strategies" (JMLR, 2014).
//
// They follow the natural gradient of a sample's expected utility, in coordinates where the current
// distribution is standard normal. The covariance changes through an exponential, which keeps it
// positive definite. nes_update.h gives the formulas.
//
// docs/internals/gaussian.md describes both.
#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "core/optimizer.h"
#include "core/problem.h"
#include "core/support/option_reader.h"

namespace natgrad {

// The algorithm "xnes" has a full covariance matrix. Glasmachers et al., "Exponential Natural
// Evolution Strategies" (2010).
absl::StatusOr<std::unique_ptr<Optimizer>> MakeXnes(const Problem& problem, OptionReader& options);

// The algorithm "snes" has independent coordinates. Schaul, Glasmachers and Schmidhuber, "High
// Dimensions and Heavy Tails for Natural Evolution Strategies" (2011).
absl::StatusOr<std::unique_ptr<Optimizer>> MakeSnes(const Problem& problem, OptionReader& options);

}  // namespace natgrad
