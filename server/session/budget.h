// When a session stops, and why.
#pragma once

#include <optional>

#include "core/optimizer.h"
#include "server/records/records.pb.h"
#include "server/spec/goal.h"

namespace natgrad::server {

// The number of evaluations that the search should plan for, or zero for no limit. In the second
// half of a time limit, that is how many will have begun at the pace so far. `planned` is the last
// answer, which rises only once it is used up: each new plan ends in a new round of repeats.
int64_t PlannedEvaluations(const storage::SessionStatus& status, int64_t planned);

// Sets the state, stop reason and stop message from the rest of the status.
void DecideState(const Goal& goal, const std::optional<Convergence>& convergence,
                 storage::SessionStatus& status);

}  // namespace natgrad::server
