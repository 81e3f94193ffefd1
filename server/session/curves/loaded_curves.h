// Builds a session's referee from the store.
#pragma once

#include <cstdint>

#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "server/records/history.h"
#include "server/session/curves/curve_keeper.h"
#include "server/session/search/search.h"
#include "server/session/trials/ledger.h"

namespace natgrad::server {

// Returns a keeper whose referee knows the best trials, the newest and the running ones, apart from
// those in `left_out`. Their number is bounded, so the cost does not grow with the history.
absl::StatusOr<CurveKeeper> LoadCurves(const Search& search, const storage::SessionStatus& status,
                                       const Ledger& ledger, const History& history,
                                       const absl::flat_hash_set<int64_t>& left_out = {});

// Whether a trial of the session may turn out to break a limit, as far as is known by now.
bool HasLimits(const Goal& goal, const storage::SessionStatus& status);

}  // namespace natgrad::server
