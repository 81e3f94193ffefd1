// Checks what a client declares about a session, and fills in the defaults. Errors name fields
// within the message that was given.
#pragma once

#include <cstdint>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "core/problem.h"
#include "natgrad/v1/session.pb.h"

namespace natgrad::server {

inline constexpr absl::Duration kDefaultLease = absl::Seconds(60);

// Returns the spec with its defaults filled in. Its space and its options are checked later, by
// SpaceCodec::Create and by the algorithm.
absl::StatusOr<v1::Spec> CompleteSpec(v1::Spec spec, uint64_t default_seed);

// Returns ALREADY_EXISTS with the first difference between two complete specs, if there is one. The
// order of the parameters and of the rules does not count as a difference.
absl::Status CheckSameSpec(const v1::Spec& stored, const v1::Spec& asked);

// Checks the budget of a session with so many objectives. Errors name fields within the budget.
absl::Status CheckBudget(const v1::Budget& budget, size_t objectives);

// Errors name the field "session.function.digests".
absl::Status CheckFunction(const v1::Function& function);

// Errors name the field "session.labels".
absl::Status CheckLabels(const google::protobuf::Map<std::string, std::string>& labels);

// Returns the problem that an optimizer is made from. The spec must be complete.
absl::StatusOr<Problem> ToProblem(const v1::Spec& spec, const Space& space);

}  // namespace natgrad::server
