// Takes in the measurements of a session's trials, and shows them to its referee.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "core/stopping/referee.h"
#include "server/records/history.h"
#include "server/session/curves/growing_curve.h"
#include "server/spec/goal.h"
#include "server/spec/results/measurements.h"

namespace natgrad::server {

// Holds the referee and the ends of the running trials' curves, and makes the rows to store. Its
// values are in the user's own sign. A keeper without a referee ignores the ends of trials, which
// is all that a session without measurements needs. loaded_curves.h makes one with a referee. Not
// safe for concurrent use.
class CurveKeeper {
 public:
  CurveKeeper() = default;
  CurveKeeper(const Goal& goal, stopping::RefereeSettings settings);

  bool has_referee() const { return referee_.has_value(); }
  const stopping::RefereeSettings& settings() const { return settings_; }

  // Whether the keeper has the end of the trial's curve, as Extend and Finish need it to.
  bool Knows(const v1::Trial& trial) const;
  // Reads what the keeper lacks of a trial's stored curve.
  absl::Status Read(const v1::Trial& trial, const History& history);
  // Reads the curve of a trial whose result is stored already, and ends it.
  absl::Status ReadEnded(const v1::Trial& trial, const History& history);
  // Forgets the curve of a trial that another server has changed, unless its attempt runs on.
  void Follow(const v1::Trial& trial);

  // Adds the measurements whose steps rise, and returns their number.
  int Extend(const v1::Trial& trial, const Measurements& measurements);
  // The trial must have been extended.
  v1::Measurement LastMeasurement(int64_t id) const;
  bool IsHopeless(int64_t id) const { return referee_->IsHopeless(id); }

  // Ends the curve of a trial that has just got its result, which came with these measurements.
  // Sets the trial's last measurement and, if it was stopped early, its estimated value.
  void Finish(v1::Trial& trial, const Measurements& measurements);
  // Drops the curve of an attempt that has given no result. It can be read again.
  void Forget(int64_t id);

  bool has_rows() const { return !rows_.empty(); }
  // Returns the rows to store since the last call, in order.
  std::vector<MeasurementRow> TakeRows() { return std::exchange(rows_, {}); }

 private:
  struct RunningTrial {
    int attempt = 0;
    GrowingCurve curve;
  };

  GrowingCurve& CurveOf(const v1::Trial& trial);
  bool Advance(int64_t id, GrowingCurve& curve, stopping::Measurement measurement);
  void CatchUpWithLast(const v1::Trial& trial, GrowingCurve& curve);
  void End(const v1::Trial& trial);

  double sign_ = 1;  // Turns a value into one to minimize.
  bool has_several_objectives_ = false;
  stopping::RefereeSettings settings_;
  std::optional<stopping::Referee> referee_;
  absl::flat_hash_map<int64_t, RunningTrial> running_;
  std::vector<MeasurementRow> rows_;
};

}  // namespace natgrad::server
