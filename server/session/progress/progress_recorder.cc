#include "server/session/progress/progress_recorder.h"

#include <utility>

#include "server/records/nearest_trial.h"
#include "server/session/curves/curve_summary.h"

namespace natgrad::server {

void CountStalledEvaluation(storage::SessionStatus& status) {
  status.mutable_progress()->set_stall(status.progress().stall() + 1);
}

void ProgressRecorder::Record(const storage::TrialRecord& record, const Point& point,
                              int64_t results, bool was_abandoned) {
  RecordCurve(search_.goal(), record, status_);
  const bool is_nearer = RecordNearest(record.trial(), point);
  const std::optional<v1::Estimate> best = search_.best_keeper().Best();
  if (best ? RecordBest(*best, record, results) : is_nearer) {
    status_.mutable_progress()->set_stall(0);
  } else if (!record.trial().imported() && !was_abandoned) {
    CountStalledEvaluation(status_);
  }
}

// The first trials change the scales of the limits, so a trial can become the nearest with a
// greater distance than the nearest had before. Only an equal distance shows that nothing was
// gained.
bool ProgressRecorder::RecordNearest(const v1::Trial& trial, const Point& point) {
  using NearPoint = storage::LimitRecord::NearPoint;
  const auto nearest = [this]() -> const NearPoint& {
    const auto& points = status_.limit_record().near_points();
    return points.empty() ? NearPoint::default_instance() : points.Get(0);
  };
  const uint64_t key_before = nearest().key();
  const double distance_before = nearest().mean_distance();
  RecordLimits(search_.goal(), search_.noisy(), trial, point, status_);
  return nearest().trial_id() == trial.id() && nearest().key() != key_before &&
         nearest().mean_distance() != distance_before;
}

bool ProgressRecorder::RecordBest(const v1::Estimate& best, const storage::TrialRecord& record,
                                  int64_t results) {
  const bool same_point = best_before_ && best_before_->trial_id() == best.trial_id();
  const bool same_value = best_before_ && best_before_->value() == best.value();
  if (!same_point || !same_value) {
    v1::Improvement improvement;
    improvement.set_results(results);
    *improvement.mutable_elapsed() = record.elapsed();
    improvement.set_trial_id(best.trial_id());
    improvement.set_value(best.value());
    milestones_.NoteImprovement(std::move(improvement));
  }
  const Goal& goal = search_.goal();
  if (goal.has_several_objectives()) return search_.best_keeper().front_gained();
  if (!best_before_) return true;
  return !same_point && goal.Orient(best.value()) < goal.Orient(best_before_->value());
}

}  // namespace natgrad::server
