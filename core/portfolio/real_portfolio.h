// The algorithms that add models to cma-es, and take its options. Each part is left out where it
// does not suit the space.
#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "core/optimizer.h"
#include "core/problem.h"
#include "core/support/option_reader.h"

namespace natgrad {

// "lq-cma-es": each run has a surrogate (surrogate.h).
absl::StatusOr<std::unique_ptr<Optimizer>> MakeLqCmaEs(const Problem& problem,
                                                       OptionReader& options);

// "real-portfolio": that, beside local searches (local_phase.h).
absl::StatusOr<std::unique_ptr<Optimizer>> MakeRealPortfolio(const Problem& problem,
                                                             OptionReader& options);

}  // namespace natgrad
