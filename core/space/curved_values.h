// The values of a curved parameter, as users give and read them.
#pragma once

#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "core/manifold/manifold.h"
#include "core/space/space.h"

namespace natgrad {

// Returns the user's first guess for a manifold of the space, or else the manifold's origin.
Ambient FirstGuessOrOrigin(const Space& space, const PlacedManifold& placed);

// Returns the point of the manifold that `values` stand for. They must be finite and of the right
// count. A point of the manifold stays bit for bit, one that was rounded to a few digits is
// projected, and any other is refused with its distance. Angles are wrapped.
absl::StatusOr<std::vector<double>> AdmitCurved(const Curved& curved,
                                                std::span<const double> values);

}  // namespace natgrad
