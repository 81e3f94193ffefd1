#include "core/surrogate/model_coordinates.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/space/search_frame.h"

namespace natgrad {
namespace {

double ScaledDifference(const Variable& variable, double from, double to) {
  return (variable.log() ? std::log(to / from) : to - from) / variable.scale();
}

}  // namespace

ModelCoordinates::ModelCoordinates(Space space) : space_(std::move(space)) {
  for (const int index : space_.flat_variables()) {
    const Variable& variable = space_.variable(index);
    (variable.discrete() ? discrete_ : continuous_).push_back(index);
    dimension_ += variable.kind() == Variable::Kind::kUnordered ? variable.levels() - 1 : 1;
  }
  discrete_dimension_ = dimension_ - std::ssize(continuous_);
  for (const PlacedManifold& placed : space_.manifolds())
    dimension_ += placed.manifold->dimension();
}

void ModelCoordinates::SetAnchor(const Point& anchor) {
  if (anchor == anchor_) return;
  anchor_ = anchor;
  frames_.clear();
  for (const PlacedManifold& placed : space_.manifolds()) {
    frames_.emplace_back(placed.manifold, PartOf(anchor, placed));
  }
}

Eigen::VectorXd ModelCoordinates::Offset(const Point& point) const {
  Eigen::VectorXd offset = Eigen::VectorXd::Zero(dimension_);
  int at = 0;
  for (const int index : discrete_) {
    const Variable& variable = space_.variable(index);
    if (variable.kind() == Variable::Kind::kOrdered) {
      offset[at++] = ScaledDifference(variable, anchor_[index], point[index]);
      continue;
    }
    // The anchor's option needs no indicator.
    const int option = static_cast<int>(point[index]) - (point[index] > anchor_[index] ? 1 : 0);
    if (point[index] != anchor_[index]) offset[at + option] = 1;
    at += variable.levels() - 1;
  }
  for (const int index : continuous_) {
    offset[at++] = ScaledDifference(space_.variable(index), anchor_[index], point[index]);
  }
  for (int i = 0; i < frames_.size(); ++i) {
    const Eigen::VectorXd coordinates =
        frames_[i].CoordinatesOf(PartOf(point, space_.manifolds()[i]));
    offset.segment(at, coordinates.size()) = coordinates;
    at += coordinates.size();
  }
  return offset;
}

bool ModelCoordinates::SameLevels(const Point& left, const Point& right) const {
  return std::ranges::all_of(discrete_, [&](int index) { return left[index] == right[index]; });
}

Point ModelCoordinates::Moved(const Eigen::VectorXd& offset) const {
  Point point = anchor_;
  int at = discrete_dimension();
  for (const int index : continuous_) {
    const Variable& variable = space_.variable(index);
    const double change = offset[at++] * variable.scale();
    const double value = variable.log() ? point[index] * std::exp(change) : point[index] + change;
    point[index] = variable.Nearest(std::clamp(value, -kMaxMagnitude, kMaxMagnitude));
  }
  for (int i = 0; i < frames_.size(); ++i) {
    const int count = frames_[i].manifold().dimension();
    SetPart(frames_[i].PointAt(offset.segment(at, count)), space_.manifolds()[i], point);
    at += count;
  }
  return point;
}

Eigen::VectorXd ModelCoordinates::LeastOffset() const { return OffsetOfBounds(/*upper=*/false); }

Eigen::VectorXd ModelCoordinates::GreatestOffset() const { return OffsetOfBounds(/*upper=*/true); }

Eigen::VectorXd ModelCoordinates::OffsetOfBounds(bool upper) const {
  Eigen::VectorXd offset = Eigen::VectorXd::Constant(dimension_, upper ? kInfinity : -kInfinity);
  int at = discrete_dimension();
  for (const int index : continuous_) {
    const Variable& variable = space_.variable(index);
    offset[at++] =
        ScaledDifference(variable, anchor_[index], upper ? variable.upper() : variable.lower());
  }
  return offset;
}

}  // namespace natgrad
