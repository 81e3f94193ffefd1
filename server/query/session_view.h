// Builds the API's Session message from the store alone, without the session's lock.
#pragma once

#include "absl/status/statusor.h"
#include "natgrad/v1/session.pb.h"
#include "server/store/store.h"

namespace natgrad::server {

// Returns the session in `row`, with its best or nearest trial and the limits that concern it.
absl::StatusOr<v1::Session> ViewSession(StoreReader& store, const SessionRow& row);

}  // namespace natgrad::server
