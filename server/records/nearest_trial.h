// Finds the infeasible trial that comes nearest to keeping its limits.
//
// A trial's distance is the sum of excess / scale over the limits that it breaks, so units cancel.
// The scale is the limit's natural one. A limit without one takes its typical gap: the median of
// how far the session's first trials lay from it. Scales then never change, so a new result is
// compared with the nearest alone. In a noisy session, points compete by their mean distance.
//
// All that this needs is the LimitRecord in the session's status, which every change stores.
#pragma once

#include <vector>

#include "absl/status/status.h"
#include "core/space/space.h"
#include "server/records/history.h"
#include "server/records/records.pb.h"
#include "server/spec/limit_reading.h"

namespace natgrad::server {

// Of the limit at that position. Zero if it has no natural scale and no value has differed from it.
double ScaleOfLimit(const LimitReading& reading, int position, const storage::LimitRecord& record);

// Zero for a feasible trial. Always finite.
double DistanceFromLimits(const std::vector<LimitReading>& readings,
                          const storage::LimitRecord& record);

// The worst first.
std::vector<LimitReading> BrokenLimits(const std::vector<LimitReading>& readings,
                                       const storage::LimitRecord& record);

// Takes in a trial that has just got its result.
void RecordLimits(const Goal& goal, bool noisy, const v1::Trial& trial, const Point& point,
                  storage::SessionStatus& status);

// Brings the progress up to date with the record and with the best trial.
void ReportNearest(storage::SessionStatus& status);

// A status of storage format 1 has no record. This makes one from the trials, and does nothing to
// any other status.
absl::Status AddMissingLimitRecord(const v1::Spec& spec, const History& history,
                                   storage::SessionStatus& status);

}  // namespace natgrad::server
