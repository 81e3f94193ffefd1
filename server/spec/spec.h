// Checks on what a client declares. Errors name fields within the message given.
#pragma once

#include <cstdint>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "core/problem.h"
#include "natgrad/v1/session.pb.h"

namespace natgrad::server {

inline constexpr absl::Duration kDefaultLease = absl::Seconds(60);

// The spec with its defaults filled in. Its space and options are checked when they are used.
absl::StatusOr<v1::Spec> CompleteSpec(v1::Spec spec, uint64_t default_seed);

// ALREADY_EXISTS with the first difference between two complete specs, if there is one. The order
// of parameters makes none.
absl::Status CheckSameSpec(const v1::Spec& stored, const v1::Spec& asked);

// Errors name fields within the budget.
absl::Status CheckBudget(const v1::Budget& budget);

// Errors name the field "session.function.digests".
absl::Status CheckFunction(const v1::Function& function);

absl::StatusOr<Problem> ToProblem(const v1::Spec& spec, const Space& space);

}  // namespace natgrad::server
