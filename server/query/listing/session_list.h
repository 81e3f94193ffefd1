// Pages of a project's sessions. They are read from the store, without any session's lock.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "natgrad/v1/service.pb.h"
#include "server/store/store.h"

namespace natgrad::server {

// Serves ListSessions. In the filter, `state` is the session's, and any other field is that of its
// best trial or, while none is feasible, of the nearest.
absl::StatusOr<v1::ListSessionsResponse> ReadSessionPage(StoreReader& store,
                                                         const std::string& project,
                                                         const v1::ListSessionsRequest& request);

}  // namespace natgrad::server
