// The algorithm "latin-hypercube": n points that have one value in each of the n equal strata of
// every variable, and lie far from each other. It learns nothing from results.
#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "core/optimizer.h"
#include "core/problem.h"
#include "core/support/option_reader.h"

namespace natgrad {

absl::StatusOr<std::unique_ptr<Optimizer>> MakeLatinHypercube(const Problem& problem,
                                                              OptionReader& options);

}  // namespace natgrad
