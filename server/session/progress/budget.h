// Applies a session's budget: how many evaluations to plan for, and when and why to stop.
#pragma once

#include <optional>

#include "core/optimizer.h"
#include "server/records/records.pb.h"
#include "server/spec/goal.h"

namespace natgrad::server {

// Returns the number of evaluations that the search should plan for, or zero for no limit. In the
// second half of a time limit, that is how many will have begun if the pace so far holds. `planned`
// is the previous answer. The answer exceeds it only once that many have begun, because a noisy
// search ends every plan with a round of repeats.
int64_t PlannedEvaluations(const storage::SessionStatus& status, int64_t planned);

// Whether the evaluations without a gain have reached their limit.
bool HasStalled(const storage::SessionStatus& status);

// Sets the state, stop reason and stop message from the rest of the status. A session that awaits
// the result of an enqueued trial does not stop for having stalled.
void DecideState(const Goal& goal, const std::optional<Convergence>& convergence,
                 bool awaits_enqueued, storage::SessionStatus& status);

}  // namespace natgrad::server
