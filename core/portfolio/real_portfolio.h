// The algorithms that add models and local searches to "cma-es", and take its options. Each
// addition is left out where it does not suit the space.
#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "core/optimizer.h"
#include "core/problem.h"
#include "core/support/option_reader.h"

namespace natgrad {

// "lq-cma-es": CMA-ES with a quadratic surrogate in each run (surrogate.h).
absl::StatusOr<std::unique_ptr<Optimizer>> MakeLqCmaEs(const Problem& problem,
                                                       OptionReader& options);

// "real-portfolio", which "auto" runs on real and mixed spaces: first a model-based search
// (model_phase.h), and then "lq-cma-es" beside local searches (local_phase.h).
absl::StatusOr<std::unique_ptr<Optimizer>> MakeRealPortfolio(const Problem& problem,
                                                             OptionReader& options);

}  // namespace natgrad
