// "random": independent uniform samples. It learns nothing.
#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "core/optimizer.h"
#include "core/option_reader.h"
#include "core/problem.h"

namespace natgrad {

absl::StatusOr<std::unique_ptr<Optimizer>> MakeRandomSearch(const Problem& problem,
                                                            OptionReader& options);

}  // namespace natgrad
