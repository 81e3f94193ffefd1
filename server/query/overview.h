#pragma once

#include "absl/status/statusor.h"
#include "natgrad/v1/overview.pb.h"
#include "server/store/store.h"

namespace natgrad::server {

// From a bounded number of rows, and without the session's lock.
absl::StatusOr<v1::Overview> ReadOverview(StoreReader& store, const SessionRow& row,
                                          int first_variable);

}  // namespace natgrad::server
