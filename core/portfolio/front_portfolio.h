// The algorithm "front-portfolio", which "auto" runs with several objectives. It searches with
// "como-igo" if every variable has two values, and otherwise with "como-cma-es".
#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "core/optimizer.h"
#include "core/problem.h"
#include "core/support/option_reader.h"

namespace natgrad {

absl::StatusOr<std::unique_ptr<Optimizer>> MakeFrontPortfolio(const Problem& problem,
                                                              OptionReader& options);

}  // namespace natgrad
