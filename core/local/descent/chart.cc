#include "core/local/descent/chart.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <utility>

#include "core/space/search_frame.h"

namespace natgrad {

double Chart::Line::Moved(double value, double length) const {
  return std::clamp(log ? value * std::exp(scale * length) : value + scale * length, lower, upper);
}

double Chart::Line::Length(double from, double to) const {
  if (!log) return (to - from) / scale;
  const double ratio = to / from;
  return (std::isnormal(ratio) ? std::log(ratio) : std::log(to) - std::log(from)) / scale;
}

Chart::Chart(Space space, Point center) : space_(std::move(space)), center_(std::move(center)) {
  for (const int position : space_.flat_variables()) {
    const Variable& variable = space_.variable(position);
    if (variable.discrete()) {
      discrete_.push_back(position);
      continue;
    }
    // A scale too small to change the number would freeze the variable.
    const double resolution = DBL_EPSILON * (variable.log() ? 1 : std::abs(center_[position]));
    lines_.push_back({.variable = position,
                      .log = variable.log(),
                      .lower = std::max(variable.lower(), -kMaxMagnitude),
                      .upper = std::min(variable.upper(), kMaxMagnitude),
                      .scale = std::max({variable.scale(), resolution, DBL_TRUE_MIN})});
  }
  for (const PlacedManifold& placed : space_.manifolds()) {
    frames_.emplace_back(placed.manifold, PartOf(center_, placed));
  }
}

template <typename Visitor>
void Chart::ForEachManifold(const Visitor& visit) const {
  int first = std::ssize(lines_);
  for (size_t i = 0; i < frames_.size(); ++i) {
    visit(frames_[i], space_.manifolds()[i], first);
    first += frames_[i].manifold().dimension();
  }
}

Point Chart::PointAt(const Eigen::VectorXd& step) const {
  Point point = center_;
  for (size_t i = 0; i < lines_.size(); ++i) {
    point[lines_[i].variable] = lines_[i].Moved(center_[lines_[i].variable], step[i]);
  }
  ForEachManifold([&](const TangentFrame& frame, const PlacedManifold& placed, int first) {
    const Manifold& manifold = *placed.manifold;
    const auto part = step.segment(first, manifold.dimension());
    if (part.isZero(0)) return;
    SetPart(frame.PointAt(manifold.scale() * part), placed, point);
  });
  return point;
}

Eigen::VectorXd Chart::StepTo(const Point& point) const {
  Eigen::VectorXd step(dimension());
  for (size_t i = 0; i < lines_.size(); ++i) {
    step[i] = lines_[i].Length(center_[lines_[i].variable], point[lines_[i].variable]);
  }
  ForEachManifold([&](const TangentFrame& frame, const PlacedManifold& placed, int first) {
    const Manifold& manifold = *placed.manifold;
    step.segment(first, manifold.dimension()) =
        frame.CoordinatesOf(PartOf(point, placed)) / manifold.scale();
  });
  return step;
}

double Chart::Displacement(int coordinate, double length) const {
  if (coordinate >= std::ssize(lines_)) return length;
  const Line& line = lines_[coordinate];
  const double value = center_[line.variable];
  const double moved = line.Moved(value, length);
  const double next = std::nextafter(value, length > 0 ? line.upper : line.lower);
  return line.Length(value, moved == value ? next : moved);
}

bool Chart::Blocked(int coordinate, double direction) const {
  if (coordinate >= std::ssize(lines_)) return false;
  const Line& line = lines_[coordinate];
  const double value = center_[line.variable];
  return (direction < 0 && value <= line.lower) || (direction > 0 && value >= line.upper);
}

double Chart::LongestMultiple(const Eigen::VectorXd& direction) const {
  double multiple = kInfinity;
  ForEachManifold([&](const TangentFrame&, const PlacedManifold& placed, int first) {
    const Manifold& manifold = *placed.manifold;
    const double length = manifold.scale() * direction.segment(first, manifold.dimension()).norm();
    if (length > 0) multiple = std::min(multiple, manifold.max_step() / length);
  });
  return multiple;
}

Eigen::VectorXd Chart::Slopes(const std::vector<double>& gradient) const {
  Eigen::VectorXd slopes(dimension());
  for (size_t i = 0; i < lines_.size(); ++i) {
    const Line& line = lines_[i];
    slopes[i] = gradient[line.variable] * (line.log ? center_[line.variable] : 1) * line.scale;
  }
  ForEachManifold([&](const TangentFrame& frame, const PlacedManifold& placed, int first) {
    const Manifold& manifold = *placed.manifold;
    slopes.segment(first, manifold.dimension()) =
        manifold.scale() * frame.Slopes(PartOf(gradient, placed));
  });
  return slopes;
}

void Chart::MoveTo(Point point) {
  center_ = std::move(point);
  for (size_t i = 0; i < frames_.size(); ++i) {
    const Ambient part = PartOf(center_, space_.manifolds()[i]);
    if (part != frames_[i].point()) frames_[i].MoveTo(part);
  }
}

void Chart::Transfer(Archive& archive) {
  archive(center_);
  for (TangentFrame& frame : frames_) archive(frame);
}

}  // namespace natgrad
