#include "core/model/model_coordinates.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/space/search_frame.h"

namespace natgrad {
namespace {

// The value of an indicator that is set. Two options are then 0.7 of a range apart, which is about
// as far as two random points in three real variables.
constexpr double kIndicatorHeight = 2;

// Offsets are clamped to this. No search gets so far, and sums of their squares stay finite.
constexpr double kFarthestOffset = 1e50;

// A step that goes all but this share of the way to a bound ends exactly on it.
constexpr double kBoundTolerance = 1e-9;

// The step of the central differences of a manifold's exponential map. It is near the cube root of
// the machine precision, which gives about ten digits.
constexpr double kFrameStep = 1e-5;

double ScaledDifference(const Variable& variable, double from, double to) {
  const double difference = variable.log() ? std::log(to / from) : to - from;
  return difference == 0 ? 0 : difference / variable.scale();
}

// The result need not be one of a discrete variable's levels.
double Shifted(const Variable& variable, double value, double offset) {
  const double bound = offset > 0 ? variable.upper() : variable.lower();
  const double room = std::abs(ScaledDifference(variable, value, bound));
  if (offset != 0 && std::abs(offset) >= (1 - kBoundTolerance) * room) return bound;
  const double change = offset * variable.scale();
  const double shifted = variable.log() ? value * std::exp(change) : value + change;
  return std::clamp(std::clamp(shifted, -kMaxMagnitude, kMaxMagnitude), variable.lower(),
                    variable.upper());
}

// The derivative of a variable's value by its coordinate.
double ValuePerOffset(const Variable& variable, double value) {
  return variable.scale() * (variable.log() ? value : 1);
}

}  // namespace

ModelCoordinates::ModelCoordinates(Space space, Indicators indicators)
    : space_(std::move(space)), indicators_(indicators) {
  for (const int index : space_.flat_variables()) {
    const Variable& variable = space_.variable(index);
    (variable.discrete() ? discrete_ : continuous_).push_back(index);
    if (variable.kind() == Variable::Kind::kOrdered) {
      ordered_.push_back({index, discrete_dimension_++});
    } else if (variable.kind() == Variable::Kind::kUnordered) {
      choices_.push_back(index);
      discrete_dimension_ += IndicatorCount(variable);
    }
  }
  dimension_ = discrete_dimension_ + std::ssize(continuous_);
  for (const PlacedManifold& placed : space_.manifolds()) {
    dimension_ += placed.manifold->dimension();
  }
}

std::vector<int> ModelCoordinates::VariablesOfCoordinates() const {
  std::vector<int> variables;
  for (const int index : discrete_) {
    const Variable& variable = space_.variable(index);
    const bool ordered = variable.kind() == Variable::Kind::kOrdered;
    variables.insert(variables.end(), ordered ? 1 : IndicatorCount(variable), index);
  }
  variables.insert(variables.end(), continuous_.begin(), continuous_.end());
  for (const PlacedManifold& placed : space_.manifolds()) {
    variables.insert(variables.end(), placed.manifold->dimension(), placed.offset);
  }
  return variables;
}

int ModelCoordinates::IndicatorCount(const Variable& choice) const {
  return choice.levels() - (indicators_ == Indicators::kAll ? 0 : 1);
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
    const int option = static_cast<int>(point[index]);
    const int anchors = static_cast<int>(anchor_[index]);
    if (option != anchors && indicators_ == Indicators::kAll) {
      offset[at + option] = kIndicatorHeight;
      offset[at + anchors] = -kIndicatorHeight;
    } else if (option != anchors) {
      offset[at + option - (option > anchors ? 1 : 0)] = 1;
    }
    at += IndicatorCount(variable);
  }
  for (const int index : continuous_) {
    offset[at++] = ScaledDifference(space_.variable(index), anchor_[index], point[index]);
  }
  for (int i = 0; i < frames_.size(); ++i) {
    const Manifold& manifold = frames_[i].manifold();
    offset.segment(at, manifold.dimension()) =
        frames_[i].CoordinatesOf(PartOf(point, space_.manifolds()[i])) / manifold.scale();
    at += manifold.dimension();
  }
  return offset.cwiseMax(-kFarthestOffset).cwiseMin(kFarthestOffset);
}

bool ModelCoordinates::SameLevels(const Point& left, const Point& right) const {
  return std::ranges::all_of(discrete_, [&](int index) { return left[index] == right[index]; });
}

Point ModelCoordinates::Moved(const Eigen::VectorXd& offset) const {
  Point point = Relaxed(offset);
  for (const auto& [index, coordinate] : ordered_) {
    point[index] = space_.variable(index).Nearest(point[index]);
  }
  return point;
}

Point ModelCoordinates::Relaxed(const Eigen::VectorXd& offset) const {
  Point point = anchor_;
  for (const auto& [index, coordinate] : ordered_) {
    point[index] = Shifted(space_.variable(index), point[index], offset[coordinate]);
  }
  int at = discrete_dimension();
  for (const int index : continuous_) {
    point[index] = Shifted(space_.variable(index), point[index], offset[at++]);
  }
  for (int i = 0; i < frames_.size(); ++i) {
    const Manifold& manifold = frames_[i].manifold();
    SetPart(frames_[i].PointAt(manifold.scale() * offset.segment(at, manifold.dimension())),
            space_.manifolds()[i], point);
    at += manifold.dimension();
  }
  return point;
}

Eigen::VectorXd ModelCoordinates::LeastOffset() const { return OffsetOfBounds(/*upper=*/false); }

Eigen::VectorXd ModelCoordinates::GreatestOffset() const { return OffsetOfBounds(/*upper=*/true); }

Eigen::VectorXd ModelCoordinates::OffsetOfBounds(bool upper) const {
  const auto to_bound = [&](int index) {
    const Variable& variable = space_.variable(index);
    return ScaledDifference(variable, anchor_[index], upper ? variable.upper() : variable.lower());
  };
  Eigen::VectorXd offset = Eigen::VectorXd::Constant(dimension_, upper ? kInfinity : -kInfinity);
  for (const auto& [index, coordinate] : ordered_) offset[coordinate] = to_bound(index);
  int at = discrete_dimension();
  for (const int index : continuous_) offset[at++] = to_bound(index);
  return offset;
}

Eigen::VectorXd ModelCoordinates::Slopes(const Point& point,
                                         std::span<const double> gradient) const {
  Eigen::VectorXd slopes = Eigen::VectorXd::Zero(dimension_);
  int at = discrete_dimension();
  for (const int index : continuous_) {
    slopes[at++] = gradient[index] * ValuePerOffset(space_.variable(index), point[index]);
  }
  for (int i = 0; i < frames_.size(); ++i) {
    const PlacedManifold& placed = space_.manifolds()[i];
    const auto ambient = Ambient::Map(gradient.data() + placed.offset, placed.manifold->size());
    const Eigen::VectorXd here = frames_[i].CoordinatesOf(PartOf(point, placed));
    for (int k = 0; k < here.size(); ++k) {
      const Eigen::VectorXd step =
          kFrameStep * placed.manifold->scale() * Eigen::VectorXd::Unit(here.size(), k);
      const Ambient change = frames_[i].PointAt(here + step) - frames_[i].PointAt(here - step);
      slopes[at++] = ambient.dot(change) / (2 * kFrameStep);
    }
  }
  return slopes;
}

Eigen::VectorXd ModelCoordinates::RelaxedSlopes(const Point& point,
                                                std::span<const double> gradient) const {
  Eigen::VectorXd slopes = Slopes(point, gradient);
  for (const auto& [index, coordinate] : ordered_) {
    slopes[coordinate] = gradient[index] * ValuePerOffset(space_.variable(index), point[index]);
  }
  return slopes;
}

}  // namespace natgrad
