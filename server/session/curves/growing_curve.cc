#include "server/session/curves/growing_curve.h"

#include <cmath>
#include <utility>

#include "server/spec/limits.h"

namespace natgrad::server {
namespace {

// A row is written again for each measurement that it gains, and a curve is read row by row. This
// size trades one against the other, and was not tuned.
constexpr int kMeasurementsPerRow = 32;

// These trade a plot's detail against the size of the store, and were not tuned. The gap doubles
// after every 512 kept measurements, so that the limit is reached only once the span has grown by a
// factor of 10^34.
constexpr int kKeptAtFirst = 256;
constexpr double kFirstRelativeGap = 1.0 / 64;
constexpr int kKeptPerGap = 512;

}  // namespace

bool GrowingCurve::Advance(stopping::Measurement measurement) {
  if (last_ && measurement.step <= last_->step) return false;
  last_ = measurement;
  return true;
}

bool GrowingCurve::IsDue(double step) const {
  if (kept_ < kKeptAtFirst) return true;
  // One place is left for the last measurement, which the trial itself holds.
  if (kept_ + 1 >= kMaxStoredMeasurements) return false;
  const double gap = std::ldexp(kFirstRelativeGap, (kept_ - kKeptAtFirst) / kKeptPerGap);
  return step - last_kept_step_ >= gap * (last_kept_step_ - first_step_);
}

void GrowingCurve::Keep(stopping::Measurement measurement) {
  if (kept_ == 0) first_step_ = measurement.step;
  if (kept_ % kMeasurementsPerRow == 0) row_.Clear();
  ++kept_;
  last_kept_step_ = measurement.step;
  row_.add_steps(measurement.step);
  row_.add_values(measurement.value);
}

void GrowingCurve::KeepLastIfDue(std::vector<MeasurementRow>& rows) {
  if (!IsDue(last_->step)) return;
  Keep(*last_);
  row_has_grown_ = true;
  if (row_.steps_size() == kMeasurementsPerRow) Flush(rows);
}

void GrowingCurve::Flush(std::vector<MeasurementRow>& rows) {
  if (!std::exchange(row_has_grown_, false)) return;
  rows.push_back({trial_id_, (kept_ - 1) / kMeasurementsPerRow, row_.SerializeAsString()});
}

int64_t GrowingCurve::open_place() const { return kept_ / kMeasurementsPerRow; }

void GrowingCurve::Restore(const storage::Curve& stored) {
  for (int i = kept_ % kMeasurementsPerRow; i < stored.steps_size(); ++i) {
    Keep({stored.steps(i), stored.values(i)});
  }
}

}  // namespace natgrad::server
