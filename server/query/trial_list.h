#pragma once

#include "absl/status/statusor.h"
#include "natgrad/v1/service.pb.h"
#include "server/query/list_query.h"
#include "server/query/trial_order.h"
#include "server/store/store.h"

namespace natgrad::server {

// One page. In any order but by id it reads all trials, and keeps no more than a page in memory.
absl::StatusOr<v1::ListTrialsResponse> ListInOrder(StoreReader& store, SessionKey session,
                                                   const ListQuery& query, const TrialOrder& order,
                                                   bool with_residuals = false);

}  // namespace natgrad::server
