// The values of a curved parameter, as users give and read them.
#pragma once

#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "core/space/parameter.h"

namespace natgrad {

// Zero if the value is a list and not a matrix.
int MatrixColumns(const Curved& curved);

// Takes the right count of finite numbers for a valid parameter. A point of the manifold stays bit
// for bit, one that was rounded to a few digits is projected, and any other is refused with its
// distance. Angles are wrapped.
absl::StatusOr<std::vector<double>> AdmitCurved(const Curved& curved,
                                                std::span<const double> values);

}  // namespace natgrad
