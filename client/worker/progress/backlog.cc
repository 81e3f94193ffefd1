#include "client/worker/progress/backlog.h"

namespace natgrad::worker {

void Backlog::Add(CurvePoint point) {
  const std::lock_guard lock(mutex_);
  newest_ = point;
  if (++passed_ < stride_) return;
  kept_.push_back(point);
  newest_.reset();
  passed_ = 0;
  // This count is odd, so both the first and the last stay. It leaves room for `newest_`.
  if (kept_.size() < kMaxBacklog - 1) return;
  for (size_t i = 0; i < kept_.size(); i += 2) kept_[i / 2] = kept_[i];
  kept_.resize((kept_.size() + 1) / 2);
  stride_ *= 2;
}

std::vector<CurvePoint> Backlog::Points() const {
  const std::lock_guard lock(mutex_);
  std::vector<CurvePoint> points = kept_;
  if (newest_) points.push_back(*newest_);
  return points;
}

void Backlog::RemoveThrough(double step) {
  const std::lock_guard lock(mutex_);
  std::erase_if(kept_, [&](const CurvePoint& point) { return point.step <= step; });
  if (newest_ && newest_->step <= step) newest_.reset();
  stride_ = 1;
}

}  // namespace natgrad::worker
