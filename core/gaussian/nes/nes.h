// Natural evolution strategies (Wierstra, Schaul, Glasmachers, Sun, Peters and Schmidhuber, 2014).
// They follow the natural gradient of the expected utility of a sample, in coordinates where the
// distribution is standard normal, and change the shape through an exponential so that it stays
// valid. docs/internals/gaussian.md gives the formulas.
#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "core/optimizer.h"
#include "core/problem.h"
#include "core/support/option_reader.h"

namespace natgrad {

// "xnes" has a full covariance matrix.
absl::StatusOr<std::unique_ptr<Optimizer>> MakeXnes(const Problem& problem, OptionReader& options);

// "snes" has independent coordinates.
absl::StatusOr<std::unique_ptr<Optimizer>> MakeSnes(const Problem& problem, OptionReader& options);

}  // namespace natgrad
