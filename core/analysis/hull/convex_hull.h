// Qhull, in a folder of its own so that its macros stay out of other translation units.
#pragma once

#include <vector>

#include "absl/status/statusor.h"

namespace natgrad {

// The facets 1 + normal . x >= 0 of the hull of points, which are given one after another. The
// origin must be inside it.
absl::StatusOr<std::vector<std::vector<double>>> HullAroundOrigin(int dimension,
                                                                  std::vector<double> coordinates);

}  // namespace natgrad
