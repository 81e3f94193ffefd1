#include "core/space/search_frame.h"

#include <algorithm>
#include <cmath>

namespace natgrad {

Ambient PartOf(const Point& point, const PlacedManifold& placed) {
  return Ambient::Map(point.data() + placed.offset, placed.manifold->size());
}

void SetPart(const Ambient& part, const PlacedManifold& placed, Point& point) {
  std::ranges::copy(part, point.begin() + placed.offset);
}

SearchFrame::SearchFrame(const PlacedManifold& placed, const Ambient& start, int first)
    : placed_(placed),
      first_(first),
      frame_(placed.manifold, start),
      contact_(Eigen::VectorXd::Zero(placed.manifold->dimension())) {}

Ambient SearchFrame::PartAt(const Eigen::Ref<const Eigen::VectorXd>& position) const {
  return frame_.PointAt(placed_.manifold->scale() *
                        (position.segment(first_, dimension()) - contact_));
}

void SearchFrame::SetPoint(const Eigen::Ref<const Eigen::VectorXd>& position, Point& point) const {
  SetPart(PartAt(position), placed_, point);
}

void SearchFrame::SetPosition(const Point& point, Eigen::VectorXd& position) const {
  const Ambient part = PartOf(point, placed_);
  position.segment(first_, dimension()) = contact_;
  if (part == frame_.point()) return;
  position.segment(first_, dimension()) += frame_.CoordinatesOf(part) / placed_.manifold->scale();
}

void SearchFrame::RollTo(const Eigen::VectorXd& position) {
  if (position.segment(first_, dimension()) == contact_) return;
  frame_.MoveTo(PartAt(position));
  contact_ = position.segment(first_, dimension());
}

void SearchFrame::Confine(Eigen::VectorXd& deviations) const {
  const Manifold& manifold = *placed_.manifold;
  auto own = deviations.segment(first_, dimension());
  const double excess = own.norm() * manifold.scale() / manifold.max_step();
  if (excess > 1) own /= excess;
}

}  // namespace natgrad
