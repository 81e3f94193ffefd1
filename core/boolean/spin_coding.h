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

// May be stored.
uint64_t HashOf(const SpinVector& spins);

// Zero where there is no first guess.
SpinVector InitialSpins(const Space& space);

}  // namespace natgrad
