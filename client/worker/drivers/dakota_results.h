// Reads Dakota's results file.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace natgrad::worker {

struct DakotaResults {
  std::vector<double> values;
  // The label of each value, or an empty string for a value without one.
  std::vector<std::string> labels;
  std::vector<std::vector<double>> gradients;
};

// Parses a results file, skipping any Hessians. A file that begins with "fail" is an error.
absl::StatusOr<DakotaResults> ParseDakotaResults(absl::string_view text);

}  // namespace natgrad::worker
