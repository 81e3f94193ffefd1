// Fills Session.limits. With a best trial, these are the limits and bounds that may be holding it
// back. Without one, they are the limits that the trial nearest to feasibility breaks.
#pragma once

#include "natgrad/v1/session.pb.h"
#include "server/records/records.pb.h"

namespace natgrad::server {

// `session` must already have its spec, and its best or nearest trial if there is one.
void ListLimits(const storage::LimitRecord& record, v1::Session& session);

}  // namespace natgrad::server
