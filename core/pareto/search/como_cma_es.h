// The algorithm "como-cma-es": a search for a front (front_search.h) whose kernels are runs of
// CMA-ES. C. Toure, N. Hansen, A. Auger and D. Brockhoff, "Uncrowded Hypervolume Improvement:
// COMO-CMA-ES and the Sofomore framework" (GECCO 2019).
//
// docs/reference/algorithms.md lists the options.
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
