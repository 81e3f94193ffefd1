// Refuses a goal whose derived values would waste evaluations.
#pragma once

#include "absl/status/status.h"
#include "natgrad/v1/session.pb.h"

namespace natgrad::server {

// Refuses a limit that should be a rule, and an objective or a limit that has no value at some
// allowed point. The spec must have its objective. Errors name fields such as "constraints[1]".
absl::Status CheckGoalFormulas(const v1::Spec& spec);

}  // namespace natgrad::server
