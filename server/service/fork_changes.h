// Applies the changes of a fork request to the source's spec and budget.
#pragma once

#include "absl/status/statusor.h"
#include "natgrad/v1/fork.pb.h"

namespace natgrad::server {

// Returns the id, spec and budget of the new session. Errors name fields within `changes`. The
// returned session is not checked here, since creating it does that.
absl::StatusOr<v1::Session> ApplyChanges(const v1::Session& source,
                                         const v1::SessionChanges& changes);

}  // namespace natgrad::server
