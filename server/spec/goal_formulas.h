// Keeps a goal's derived values from wasting evaluations.
#pragma once

#include <optional>

#include "absl/status/status.h"
#include "core/problem.h"
#include "natgrad/v1/session.pb.h"

namespace natgrad::server {

// Refuses an objective or a limit that has no value at some allowed point. The spec must have its
// objectives.
absl::Status CheckGoalFormulas(const v1::Spec& spec);

// A limit on a value that is derived from parameters alone is known before any evaluation, so
// `auto` keeps it as it keeps a rule. Returns the problem with those rules and its allowed points.
// Returns nothing if there are none, or if they cannot be rules, as when the first guess breaks
// one.
std::optional<Problem> WithLimitsAsRules(const v1::Spec& spec, Problem problem);

}  // namespace natgrad::server
