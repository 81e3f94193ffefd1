// The algorithm "pso": particle swarm optimization on any product of manifolds and flat variables,
// with restarts. particle_space.h gives the equations.
//
// The swarm is asynchronous, and has no generations. A particle moves when a point is asked for,
// towards the best points known at that time, and then waits for its result. With more workers than
// particles, the swarm grows.
//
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
