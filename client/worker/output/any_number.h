// Reads numbers from an output for which the job file gives no pattern.
#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/worker/process/files.h"

namespace natgrad::worker {

// Finds numbers by the rules under "The last number" in docs/reference/job-files.md. Where a number
// is missing, as in "loss = None", the result is NaN and not an earlier number. Text that could be
// read in two ways is an error.
struct AnyNumber {
  // Returns the last number.
  absl::StatusOr<double> Find(const Tail& output) const;
  absl::StatusOr<std::vector<double>> FindAll(const Tail& output) const;

  // The names of the job's parameters, which a simulator may echo. May be null.
  std::shared_ptr<const std::set<std::string>> parameters;
};

}  // namespace natgrad::worker
