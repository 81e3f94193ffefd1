// The algorithm "grid": every combination of a few levels of each variable. It learns nothing from
// results.
#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "core/optimizer.h"
#include "core/problem.h"
#include "core/support/option_reader.h"

namespace natgrad {

absl::StatusOr<std::unique_ptr<Optimizer>> MakeGrid(const Problem& problem, OptionReader& options);

}  // namespace natgrad
