// "sngd": stochastic natural gradient descent (Malagò, Matteucci and Pistone, 2011) on the
// independence model, with restarts. After each batch of results,
//
//   theta <- theta - step_size * Cov(T, T)^-1 Cov(f, T)
//
// where f is the rank within the batch. Both covariances come from the batch, which makes the step
// a regression of f on T, so late and imported results enter like any other.
//
// Options: "population", "step_size", "restarts".
#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "core/optimizer.h"
#include "core/option_reader.h"
#include "core/problem.h"

namespace natgrad {

absl::StatusOr<std::unique_ptr<Optimizer>> MakeSngd(const Problem& problem, OptionReader& options);

}  // namespace natgrad
