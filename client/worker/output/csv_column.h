// Reads a simulator's numbers from a CSV table.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/worker/process/files.h"

namespace natgrad::worker {

// The numbers below a heading in a CSV table.
struct CsvColumn {
  // Returns the number in the last row.
  absl::StatusOr<double> Find(const Tail& output) const;
  absl::StatusOr<std::vector<double>> FindAll(const Tail& output) const;

  std::string heading;
};

}  // namespace natgrad::worker
