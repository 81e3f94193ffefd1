// Session.limits: what stands between the nearest trial and feasibility, or what may hold the best
// trial back.
#pragma once

#include "natgrad/v1/session.pb.h"
#include "server/records/records.pb.h"

namespace natgrad::server {

// The session has its spec, and its best or nearest trial if there is one.
void ListLimits(const storage::LimitRecord& record, v1::Session& session);

}  // namespace natgrad::server
