// Finds the trials that a best trial or a member of the front stands for.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "absl/status/statusor.h"
#include "natgrad/v1/session.pb.h"
#include "server/records/history.h"

namespace natgrad::server {

using TrialTest = std::function<bool(const v1::Trial&)>;

// Returns a test that the trials `ids` pass. In a noisy session, so does every other trial at one
// of their points, since the results at a point are pooled.
absl::StatusOr<TrialTest> TestForPooledTrials(const v1::Spec& spec, const History& history,
                                              const std::vector<int64_t>& ids);

}  // namespace natgrad::server
