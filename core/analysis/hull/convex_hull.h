// Convex hulls by Qhull. It has a folder of its own so that its macros stay out of other
// translation units.
#pragma once

#include <vector>

#include "absl/status/statusor.h"

namespace natgrad {

// Returns the normals of the facets 1 + normal . x >= 0 of the points' convex hull. `coordinates`
// lists the points one after another. The origin must be inside the hull.
absl::StatusOr<std::vector<std::vector<double>>> HullAroundOrigin(int dimension,
                                                                  std::vector<double> coordinates);

}  // namespace natgrad
