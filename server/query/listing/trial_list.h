// Pages of a session's trials, filtered and in order. They are read from the store, without the
// session's lock.
#pragma once

#include "absl/status/statusor.h"
#include "natgrad/v1/service.pb.h"
#include "server/store/store.h"

namespace natgrad::server {

// Serves ListTrials. In any order but by id it reads all trials, and keeps one page in memory. A
// page ends early once it holds `max_bytes`.
absl::StatusOr<v1::ListTrialsResponse> ReadTrialPage(StoreReader& store, const SessionRow& session,
                                                     const v1::ListTrialsRequest& request,
                                                     size_t max_bytes);

}  // namespace natgrad::server
