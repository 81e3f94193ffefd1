#include "core/stopping/curve.h"

#include <algorithm>
#include <cmath>

namespace natgrad::stopping {

void Curve::Add(Measurement measurement) {
  if (!std::isfinite(measurement.step) || (count_ > 0 && measurement.step <= last_.step)) return;
  if (count_ == 1) origin_ = std::max(last_.step - (measurement.step - last_.step), 0.0);
  last_ = measurement;
  ++count_;
  if (!std::isfinite(measurement.value)) {
    ++(knots_.empty() ? warm_up_ : open_gap_);
    return;
  }
  longest_gap_ = std::max(longest_gap_, open_gap_);
  open_gap_ = 0;
  AddKnot(measurement);
}

void Curve::AddKnot(Measurement measurement) {
  // The last knot may have been kept only because it was the last.
  if (finite_count_ > 0 && (finite_count_ - 1) % stride_ != 0) knots_.pop_back();
  if (knots_.size() == kMaxKnots) {
    for (size_t i = 0; i < kMaxKnots / 2; ++i) knots_[i] = knots_[2 * i];
    knots_.resize(kMaxKnots / 2);
    stride_ *= 2;
  }
  knots_.push_back(measurement);
  ++finite_count_;
}

double Curve::ShareBefore(double step) const {
  if (step >= last_.step) return 1;
  return step <= origin_ ? 0 : (step - origin_) / (last_.step - origin_);
}

bool Curve::Covers(double step) const {
  return !knots_.empty() && knots_.front().step <= step && step <= knots_.back().step;
}

double Curve::ValueAt(double step) const {
  const auto after = std::ranges::upper_bound(knots_, step, {}, &Measurement::step);
  if (after == knots_.begin()) return after->value;
  const Measurement& before = *(after - 1);
  if (after == knots_.end()) return before.value;
  return std::lerp(before.value, after->value, (step - before.step) / (after->step - before.step));
}

}  // namespace natgrad::stopping
