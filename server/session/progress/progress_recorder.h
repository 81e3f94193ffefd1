// Records what one result does to a session's progress: to the nearest trial, to the curve of
// improvements, to the summary of the trials' curves, and to the count of evaluations without a
// gain.
#pragma once

#include <cstdint>
#include <optional>

#include "server/records/records.pb.h"
#include "server/session/progress/milestones.h"
#include "server/session/search/search.h"

namespace natgrad::server {

// Adds an evaluation that has ended without a gain to Progress.stall.
void CountStalledEvaluation(storage::SessionStatus& status);

// A result is a gain if another point takes the lead with a better value than the leader had. While
// no trial is feasible, the leader is the nearest trial. Under noise, a new estimate of the
// leader's own value is no gain, however lucky it is. With several objectives and a feasible trial,
// FrontKeeper::Observe decides instead, and the curve of improvements follows the first objective.
//
// Make a recorder before the search gets the result, and call Record once afterwards.
class ProgressRecorder {
 public:
  ProgressRecorder(const Search& search, storage::SessionStatus& status, Milestones& milestones)
      : search_(search),
        status_(status),
        milestones_(milestones),
        best_before_(search.best_keeper().Best()) {}

  // `results` counts the session's results, this one included. If the trial `was_abandoned`, its
  // evaluation has been counted already.
  void Record(const storage::TrialRecord& record, const Point& point, int64_t results,
              bool was_abandoned);

 private:
  // Each of these returns whether the result is a gain by its own measure.
  bool RecordNearest(const v1::Trial& trial, const Point& point);
  bool RecordBest(const v1::Estimate& best, const storage::TrialRecord& record, int64_t results);

  const Search& search_;
  storage::SessionStatus& status_;
  Milestones& milestones_;
  const std::optional<v1::Estimate> best_before_;
};

}  // namespace natgrad::server
