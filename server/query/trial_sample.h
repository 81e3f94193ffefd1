// Arranges the overview's sample of trials in columns for plotting.
#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "natgrad/v1/overview.pb.h"

namespace natgrad::server {

// Returns the trials' values, metrics and constraints as columns, with a limited number of
// variables from `first_variable` on. If that is out of range, the error names the field
// "first_variable".
absl::StatusOr<v1::TrialSample> Tabulate(const std::vector<v1::Trial>& trials, const v1::Spec& spec,
                                         int first_variable);

}  // namespace natgrad::server
