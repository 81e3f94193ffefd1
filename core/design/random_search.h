// The algorithm "random": independent uniform samples of the allowed points. It learns nothing from
// results, and serves as a baseline.
#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "core/optimizer.h"
#include "core/problem.h"
#include "core/support/option_reader.h"

namespace natgrad {

absl::StatusOr<std::unique_ptr<Optimizer>> MakeRandomSearch(const Problem& problem,
                                                            OptionReader& options);

}  // namespace natgrad
