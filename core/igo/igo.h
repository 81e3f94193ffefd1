// "igo": information-geometric optimization (Ollivier, Arnold, Auger and Hansen), with restarts.
// After each batch of results, the distribution moves by
//
//   learning_rate * sum_i w_i * (natural gradient of ln p at x_i)
//
// where w_i depends on the rank of x_i alone. Particular weights and steps make this PBIL, the
// compact GA, UMDA or the cross-entropy method. Late and imported results enter like any other.
//
// docs/reference/algorithms.md lists the options. On a space with a continuous variable, or one of
// many levels, the distribution is normal (gaussian_igo.h).
#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "core/optimizer.h"
#include "core/problem.h"
#include "core/support/option_reader.h"

namespace natgrad {

absl::StatusOr<std::unique_ptr<Optimizer>> MakeIgo(const Problem& problem, OptionReader& options);

}  // namespace natgrad
