// The algorithm "como-cma-es", which searches for a Pareto front.
#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "core/optimizer.h"
#include "core/problem.h"
#include "core/support/option_reader.h"

namespace natgrad {

absl::StatusOr<std::unique_ptr<Optimizer>> MakeComoCmaEs(const Problem& problem,
                                                         OptionReader& options);

}  // namespace natgrad
