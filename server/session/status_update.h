// Applies an UpdateSession request to a session's status.
#pragma once

#include "absl/status/statusor.h"
#include "natgrad/v1/service.pb.h"
#include "server/records/records.pb.h"
#include "server/spec/goal.h"

namespace natgrad::server {

// Returns `status` with the budget, the pause, the labels and the function that the request sets.
// Errors name fields within the request.
absl::StatusOr<storage::SessionStatus> ApplyUpdate(const Goal& goal, storage::SessionStatus status,
                                                   const v1::UpdateSessionRequest& request);

}  // namespace natgrad::server
