#pragma once

#include <istream>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace natgrad::table {

// The numbers under `heading`, which may differ in letter case if no heading matches exactly. Empty
// cells are left out. NOT_FOUND: there is no such column.
absl::StatusOr<std::vector<double>> ReadColumn(std::istream& input, const std::string& name,
                                               const std::string& heading);

}  // namespace natgrad::table
