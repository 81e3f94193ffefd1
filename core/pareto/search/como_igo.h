// The algorithm "como-igo": a search for a front (front_search.h) on two-valued variables, whose
// kernels are Bernoulli distributions that move along the natural gradient (igo/igo.h).
//
// docs/reference/algorithms.md lists the options.
#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "core/optimizer.h"
#include "core/problem.h"
#include "core/support/option_reader.h"

namespace natgrad {

absl::StatusOr<std::unique_ptr<Optimizer>> MakeComoIgo(const Problem& problem,
                                                       OptionReader& options);

}  // namespace natgrad
