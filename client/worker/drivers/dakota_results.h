// Reads Dakota's results file.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace natgrad::worker {

struct DakotaResults {
  std::vector<double> values;
  // One for each value. Empty: it has none.
  std::vector<std::string> labels;
  std::vector<std::vector<double>> gradients;
};

// Hessians are passed over. A file that begins with "fail" is an error.
absl::StatusOr<DakotaResults> ParseDakotaResults(absl::string_view text);

}  // namespace natgrad::worker
