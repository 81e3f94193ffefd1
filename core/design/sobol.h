// The algorithm "sobol": a scrambled Sobol sequence, which covers the space evenly wherever it is
// cut off. It learns nothing from results.
#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "core/optimizer.h"
#include "core/problem.h"
#include "core/support/option_reader.h"

namespace natgrad {

absl::StatusOr<std::unique_ptr<Optimizer>> MakeSobol(const Problem& problem, OptionReader& options);

}  // namespace natgrad
