// The E series of IEC 60063: the values in which resistors and capacitors are sold.
#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "natgrad/v1/space.pb.h"

namespace natgrad::server {

// The standard part values that a real with a series allows, in rising order. Each is the double
// nearest to its decimal, so it prints as 4.7e-09. Errors name a field of `real`.
absl::StatusOr<std::vector<double>> SeriesValues(const v1::Real& real);

}  // namespace natgrad::server
