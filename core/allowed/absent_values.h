// Finds the derived values that some allowed point lacks, because they need an inactive parameter.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "core/space/rounding_grid.h"
#include "core/space/space.h"

namespace natgrad {

// Maps each of the derived values in `names` that is absent at an allowed point, whatever the
// metrics are, to an inactive parameter that it needs there. It tries a fixed set of points, and so
// may miss a rare case. Other names are ignored. The errors are those of AllowedPoints::Create.
absl::StatusOr<std::map<std::string, int>> FindAbsentValues(const Space& space,
                                                            const RoundingGrids& grids,
                                                            const std::vector<std::string>& names);

}  // namespace natgrad
