// Serves GetOverview, the data behind the plots of the dashboard and of `natgrad watch`.
#pragma once

#include "absl/status/statusor.h"
#include "natgrad/v1/overview.pb.h"
#include "server/store/store.h"

namespace natgrad::server {

// Builds the overview from a bounded number of rows, without the session's lock. The sample of
// trials has the columns of the variables from `first_variable` on.
absl::StatusOr<v1::Overview> ReadOverview(StoreReader& store, const SessionRow& row,
                                          int first_variable);

}  // namespace natgrad::server
