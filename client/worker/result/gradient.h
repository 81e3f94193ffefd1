// A gradient as simulators write it: one list over the continuous parameters, in their order.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "natgrad/v1/session.pb.h"
#include "natgrad/v1/trial.pb.h"

namespace natgrad::worker {

// The names of the trial's continuous parameters, without the inactive ones.
std::vector<std::string> ContinuousNames(const v1::Spec& spec, const v1::Trial& trial);

// Splits the list among the parameters, and stores it in `result`. The list either skips the
// trial's inactive parameters, or has places for all of them, which are ignored. A wrong length or
// a number that is not finite is an error.
absl::Status SetGradient(const v1::Spec& spec, const v1::Trial& trial,
                         std::span<const double> derivatives, v1::Result& result);

}  // namespace natgrad::worker
