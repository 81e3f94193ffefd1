// Adds up the curves of the trials that have a result, for Progress.curves.
//
// A typical full run has the median last step, and the median pace, of the newest trials that ran
// to their end. The steps saved are those that the stopped trials lack of that last step, and the
// time saved is what they would have taken at that pace. A pace is measured from a trial's first
// report to its result, so it leaves out any wait in a scheduler's queue.
//
// The only state is in the session's status, which is stored with every change.
#pragma once

#include "core/stopping/referee.h"
#include "server/records/records.pb.h"
#include "server/spec/goal.h"

namespace natgrad::server {

// How many of the best trials with a curve the status names, for a new referee to read. The share
// was not tuned; each one adds to the status.
inline constexpr int kLeadingCurves = stopping::kMostRememberedCurves / 4;

// Updates Progress.curves and the CurveTally with a trial that has just got its result.
void RecordCurve(const Goal& goal, const storage::TrialRecord& record,
                 storage::SessionStatus& status);

}  // namespace natgrad::server
