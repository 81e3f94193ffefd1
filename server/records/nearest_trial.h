// Finds the infeasible trial that comes nearest to keeping its limits.
//
// A trial's distance is the sum of excess / scale over the limits that it breaks, so that units
// cancel. The scale is LimitReading::NaturalScale. A limit without one uses its typical gap: the
// median of how far the session's first trials lay from that limit. After those trials the scales
// never change, so a new result needs comparing only with the nearest so far. In a noisy session,
// points compete by the mean distance of their results.
//
// The only state is the LimitRecord in the session's status, which is stored with every change.
#pragma once

#include <vector>

#include "absl/status/status.h"
#include "core/space/space.h"
#include "server/records/history.h"
#include "server/records/records.pb.h"
#include "server/spec/results/limit_reading.h"

namespace natgrad::server {

// Returns the scale of the limit at `position` among a trial's readings. It is zero if the limit
// has no natural scale and every value so far has been equal to it.
double ScaleOfLimit(const LimitReading& reading, int position, const storage::LimitRecord& record);

// Returns a trial's distance, which is always finite, and zero if the trial is feasible.
double DistanceFromLimits(const std::vector<LimitReading>& readings,
                          const storage::LimitRecord& record);

// Returns the readings whose limits are broken, the worst first.
std::vector<LimitReading> BrokenLimits(const std::vector<LimitReading>& readings,
                                       const storage::LimitRecord& record);

// Updates the status's LimitRecord with a trial that has just got its result.
void RecordLimits(const Goal& goal, bool noisy, const v1::Trial& trial, const Point& point,
                  storage::SessionStatus& status);

// Writes the nearest trial into the status's progress, or clears it if there is a best trial.
void ReportNearest(storage::SessionStatus& status);

// Rebuilds the LimitRecord from the trials if the status is of storage format 1, which had none.
// Any other status stays as it is.
absl::Status AddMissingLimitRecord(const v1::Spec& spec, const History& history,
                                   storage::SessionStatus& status);

}  // namespace natgrad::server
