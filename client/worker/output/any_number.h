#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "client/worker/files.h"

namespace natgrad::worker {

// Finds numbers in an output of which the job file says nothing. It passes over digits that belong
// to something else, as in m/s^2 or cuda:0. Where a number is missing, as in "loss = None", it
// gives NaN and not an earlier number. Text that could be read in two ways is an error.
struct AnyNumber {
  // The last one.
  absl::StatusOr<double> Find(const Tail& output) const;
  absl::StatusOr<std::vector<double>> FindAll(const Tail& output) const;
};

}  // namespace natgrad::worker
