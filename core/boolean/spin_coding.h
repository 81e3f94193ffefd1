// Boolean algorithms see each free variable as a spin: -1 for its lower value, +1 for its upper.
#pragma once

#include "absl/status/status.h"
#include "core/boolean/polynomial.h"
#include "core/space/space.h"

namespace natgrad {

// Whether every free variable has two values. The error names the first that has more.
absl::Status CheckBoolean(const Space& space);

SpinVector SpinsOf(const Space& space, const Point& point);
Point PointOf(const Space& space, const SpinVector& spins);

// A hash that is the same on every platform and release, so it may be saved.
uint64_t HashOf(const SpinVector& spins);

// The user's first guess as spins, with zero for a variable that has no guess.
SpinVector InitialSpins(const Space& space);

}  // namespace natgrad
