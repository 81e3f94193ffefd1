#include "server/session/curves/curve_keeper.h"

#include "base/status_macros.h"

namespace natgrad::server {

CurveKeeper::CurveKeeper(const Goal& goal, stopping::RefereeSettings settings)
    : sign_(goal.Orient(1)),
      has_several_objectives_(goal.has_several_objectives()),
      settings_(settings),
      referee_(std::in_place, settings) {}

bool CurveKeeper::Knows(const v1::Trial& trial) const {
  return !trial.has_last_measurement() || running_.contains(trial.id());
}

GrowingCurve& CurveKeeper::CurveOf(const v1::Trial& trial) {
  if (const auto known = running_.find(trial.id()); known != running_.end()) {
    return known->second.curve;
  }
  return running_.emplace(trial.id(), RunningTrial{trial.attempt(), GrowingCurve(trial.id())})
      .first->second.curve;
}

bool CurveKeeper::Advance(int64_t id, GrowingCurve& curve, stopping::Measurement measurement) {
  if (!curve.Advance(measurement)) return false;
  referee_->Measure(id, {measurement.step, sign_ * measurement.value});
  return true;
}

absl::Status CurveKeeper::Read(const v1::Trial& trial, const History& history) {
  const int64_t id = trial.id();
  if (!trial.has_last_measurement()) return absl::OkStatus();
  GrowingCurve& curve = CurveOf(trial);
  const absl::StatusOr<storage::Curve> stored =
      history.ReadKeptMeasurements(id, curve.open_place());
  if (!stored.ok()) {
    Forget(id);
    return stored.status();
  }
  curve.Restore(*stored);
  for (int i = 0; i < stored->steps_size(); ++i) {
    Advance(id, curve, {stored->steps(i), stored->values(i)});
  }
  CatchUpWithLast(trial, curve);
  return absl::OkStatus();
}

// Another server may have stored a last measurement that is not among the kept ones.
void CurveKeeper::CatchUpWithLast(const v1::Trial& trial, GrowingCurve& curve) {
  if (!trial.has_last_measurement()) return;
  Advance(trial.id(), curve, {trial.last_measurement().step(), trial.last_measurement().value()});
}

// The curve is read from its start, since a late result may have replaced it.
absl::Status CurveKeeper::ReadEnded(const v1::Trial& trial, const History& history) {
  Forget(trial.id());
  NATGRAD_RETURN_IF_ERROR(Read(trial, history));
  End(trial);
  return absl::OkStatus();
}

void CurveKeeper::Follow(const v1::Trial& trial) {
  const auto known = running_.find(trial.id());
  if (known == running_.end()) return;
  if (trial.state() != v1::TRIAL_STATE_RUNNING || known->second.attempt != trial.attempt()) {
    Forget(trial.id());
  }
}

int CurveKeeper::Extend(const v1::Trial& trial, const Measurements& measurements) {
  if (measurements.empty() && !trial.has_last_measurement()) return 0;
  GrowingCurve& curve = CurveOf(trial);
  CatchUpWithLast(trial, curve);
  int added = 0;
  for (const v1::Measurement& measurement : measurements) {
    if (!Advance(trial.id(), curve, {measurement.step(), measurement.value()})) continue;
    curve.KeepLastIfDue(rows_);
    ++added;
  }
  curve.Flush(rows_);
  return added;
}

v1::Measurement CurveKeeper::LastMeasurement(int64_t id) const {
  const stopping::Measurement& last = *running_.at(id).curve.last();
  v1::Measurement measurement;
  measurement.set_step(last.step);
  measurement.set_value(last.value);
  return measurement;
}

void CurveKeeper::Finish(v1::Trial& trial, const Measurements& measurements) {
  if (!referee_) return;
  Extend(trial, measurements);
  if (running_.contains(trial.id())) {
    *trial.mutable_last_measurement() = LastMeasurement(trial.id());
  }
  // A guess of one objective among several would tell the search nothing.
  if (trial.stopped_early() && trial.state() == v1::TRIAL_STATE_COMPLETED &&
      !has_several_objectives_) {
    if (const auto guess = referee_->GuessValue(trial.id())) {
      trial.set_estimated_value(sign_ * *guess);
    }
  }
  End(trial);
}

void CurveKeeper::End(const v1::Trial& trial) {
  if (trial.state() != v1::TRIAL_STATE_COMPLETED) return Forget(trial.id());
  running_.erase(trial.id());
  if (trial.stopped_early()) return referee_->NoteStopped(trial.id());
  referee_->NoteValue(trial.id(), sign_ * trial.value(), trial.feasible());
}

void CurveKeeper::Forget(int64_t id) {
  if (running_.erase(id) > 0) referee_->Forget(id);
}

}  // namespace natgrad::server
