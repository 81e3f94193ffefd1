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

// Differs between two builds if the algorithm's saved states or preparations differ, so that bytes
// are only given to the version that made them. Zero for "auto" or an unknown name.
int StateVersion(const std::string& name);

// The algorithm, inside the wrappers that every session needs: the first guess first, rounded
// points, no repeated point without noise, bounded patience with results that say nothing, and the
// schedule. Errors name the field "algorithm" or "options.NAME".
absl::StatusOr<std::unique_ptr<Optimizer>> MakeOptimizer(const std::string& name,
                                                         const Problem& problem);

}  // namespace natgrad
