// The algorithm "riemannian-gd": gradient descent on a product of manifolds and reals, with
// limited-memory BFGS steps (descent_run.h). It takes the gradient from the results if they have
// one, and otherwise from finite differences.
#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "core/optimizer.h"
#include "core/problem.h"
#include "core/support/option_reader.h"

namespace natgrad {

absl::StatusOr<std::unique_ptr<Optimizer>> MakeRiemannianGd(const Problem& problem,
                                                            OptionReader& options);

}  // namespace natgrad
