#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "natgrad/v1/overview.pb.h"

namespace natgrad::server {

// The trials as columns. An error names the field "first_variable".
absl::StatusOr<v1::TrialSample> Tabulate(const std::vector<v1::Trial>& trials, const v1::Spec& spec,
                                         int first_variable);

}  // namespace natgrad::server
