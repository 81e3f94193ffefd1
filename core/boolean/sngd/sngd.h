// "sngd": stochastic natural gradient descent (Malagò, Matteucci and Pistone, 2011) on an
// exponential family of spins with statistics T, with restarts. After each batch of results,
//
//   theta <- theta - step * Cov(T, T)^-1 Cov(f, T)
//
// Both covariances come from the latest results, which makes the step a regression of f on T, so
// late and imported results enter like any other.
//
// docs/reference/algorithms.md lists the options.
#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "core/optimizer.h"
#include "core/problem.h"
#include "core/support/option_reader.h"

namespace natgrad {

absl::StatusOr<std::unique_ptr<Optimizer>> MakeSngd(const Problem& problem, OptionReader& options);

}  // namespace natgrad
