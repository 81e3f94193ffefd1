// "pso": particle swarm optimization on any product of manifolds and flat variables.
//
// The swarm has no generations. A particle moves when its turn comes, toward the bests known by
// then, and rests until its result is in. More workers than particles make the swarm grow.
// docs/reference/algorithms.md lists the options.
#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "core/optimizer.h"
#include "core/problem.h"
#include "core/support/option_reader.h"

namespace natgrad {

absl::StatusOr<std::unique_ptr<Optimizer>> MakePso(const Problem& problem, OptionReader& options);

}  // namespace natgrad
