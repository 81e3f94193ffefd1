// The factories of "annealing", "sparse-sngd" and "boolean-portfolio", which are each a SpinSearch.
#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "core/optimizer.h"
#include "core/problem.h"
#include "core/support/option_reader.h"

namespace natgrad {

absl::StatusOr<std::unique_ptr<Optimizer>> MakeAnnealing(const Problem& problem,
                                                         OptionReader& options);
absl::StatusOr<std::unique_ptr<Optimizer>> MakeSparseSngd(const Problem& problem,
                                                          OptionReader& options);
absl::StatusOr<std::unique_ptr<Optimizer>> MakeBooleanPortfolio(const Problem& problem,
                                                                OptionReader& options);

}  // namespace natgrad
