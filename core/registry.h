// The algorithms by name.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "core/optimizer.h"
#include "core/problem.h"

namespace natgrad {

// Every name but "auto".
std::vector<std::string> AlgorithmNames();

// What "auto" chooses for the problem. Any other name stands for itself.
std::string ResolveAlgorithm(const std::string& name, const Problem& problem);

// The algorithm, inside the wrappers that every session needs: the first guess first, no repeated
// point in an exact discrete space, bounded patience with results that say nothing, and the
// schedule. Errors name the field "algorithm" or "options.NAME".
absl::StatusOr<std::unique_ptr<Optimizer>> MakeOptimizer(const std::string& name,
                                                         const Problem& problem);

}  // namespace natgrad
