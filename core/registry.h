// Makes an optimizer from an algorithm's name.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "core/design/resumable_design.h"
#include "core/optimizer.h"
#include "core/problem.h"

namespace natgrad {

// The names of all algorithms that take so many objectives, without "auto".
std::vector<std::string> AlgorithmNames(int objectives = 1);

// Returns the algorithm that "auto" chooses for the problem. Any other name is returned unchanged.
std::string ResolveAlgorithm(const std::string& name, const Problem& problem);

// The version of the bytes that the algorithm saves and prepares. Stored bytes may be given only to
// a build with the same version. Zero for "auto" or an unknown name.
int StateVersion(const std::string& name);

// Finds the points that keep the problem's rules, for Problem::allowed.
absl::StatusOr<AllowedPoints> AllowedPointsOf(const Problem& problem);

// Makes the algorithm, inside the wrappers that every session needs (core/wrappers). They evaluate
// the first guess first, keep the rules, round points, avoid repeats without noise and make them
// under noise, stop when all results fail or are equal, and apply the generational schedule. An
// error names the field "algorithm", "options.NAME", or "rules" if those cannot be met.
// If `design` is given, it is set to the design that the optimizer owns, or to null if it has none.
absl::StatusOr<std::unique_ptr<Optimizer>> MakeOptimizer(const std::string& name, Problem problem,
                                                         ResumableDesign** design = nullptr);

}  // namespace natgrad
