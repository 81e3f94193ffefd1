// Works out what a session would know if some of its results had never come.
#pragma once

#include <cstdint>
#include <memory>

#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "server/records/history.h"
#include "server/session/progress/milestones.h"
#include "server/session/search/search.h"
#include "server/session/trials/ledger.h"

namespace natgrad::server {

// The parts of a session that depend on its results.
struct RebuiltSearch {
  std::unique_ptr<Search> search;
  storage::SessionStatus status;
  Milestones milestones;  // The rows that replace the stored curve.
};

// Restarts the search, and gives it the open trials and the stored results in the order in which
// they came. It leaves out the retracted results, and those of the completed or failed trials in
// `left_out`. The session's own parts stay as they are, so a failed read does no harm.
absl::StatusOr<RebuiltSearch> RebuildSearch(const Search& search,
                                            const storage::SessionStatus& status,
                                            const Ledger& ledger, const History& history,
                                            const absl::flat_hash_set<int64_t>& left_out);

}  // namespace natgrad::server
