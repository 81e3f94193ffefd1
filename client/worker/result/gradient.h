// A gradient as simulators write it: one list over the continuous parameters, in their order.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "natgrad/v1/session.pb.h"

namespace natgrad::worker {

std::vector<std::string> ContinuousNames(const v1::Spec& spec);

// Splits the list among the parameters, and stores it in `result`. A wrong length or a number that
// is not finite is an error.
absl::Status SetGradient(const v1::Spec& spec, std::span<const double> derivatives,
                         v1::Result& result);

}  // namespace natgrad::worker
