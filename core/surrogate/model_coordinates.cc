#include "core/surrogate/model_coordinates.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace natgrad {
namespace {

double ScaledDifference(const Variable& variable, double from, double to) {
  return (variable.log() ? std::log(to / from) : to - from) / variable.scale();
}

}  // namespace

ModelCoordinates::ModelCoordinates(Space space) : space_(std::move(space)) {
  for (const int index : space_.free_variables()) {
    const Variable& variable = space_.variable(index);
    (variable.discrete() ? discrete_ : continuous_).push_back(index);
    dimension_ += variable.kind() == Variable::Kind::kUnordered ? variable.levels() - 1 : 1;
  }
}

Eigen::VectorXd ModelCoordinates::Offset(const Point& anchor, const Point& point) const {
  Eigen::VectorXd offset = Eigen::VectorXd::Zero(dimension_);
  int at = 0;
  for (const int index : discrete_) {
    const Variable& variable = space_.variable(index);
    if (variable.kind() == Variable::Kind::kOrdered) {
      offset[at++] = ScaledDifference(variable, anchor[index], point[index]);
      continue;
    }
    // The anchor's option needs no indicator.
    const int option = static_cast<int>(point[index]) - (point[index] > anchor[index] ? 1 : 0);
    if (point[index] != anchor[index]) offset[at + option] = 1;
    at += variable.levels() - 1;
  }
  for (const int index : continuous_) {
    offset[at++] = ScaledDifference(space_.variable(index), anchor[index], point[index]);
  }
  return offset;
}

bool ModelCoordinates::SameLevels(const Point& left, const Point& right) const {
  return std::ranges::all_of(discrete_, [&](int index) { return left[index] == right[index]; });
}

Point ModelCoordinates::Moved(const Point& anchor, const Eigen::VectorXd& offset) const {
  Point point = anchor;
  int at = discrete_dimension();
  for (const int index : continuous_) {
    const Variable& variable = space_.variable(index);
    const double change = offset[at++] * variable.scale();
    const double value = variable.log() ? point[index] * std::exp(change) : point[index] + change;
    point[index] = variable.Nearest(std::clamp(value, -kMaxMagnitude, kMaxMagnitude));
  }
  return point;
}

Eigen::VectorXd ModelCoordinates::LeastOffset(const Point& anchor) const {
  return OffsetOfBounds(anchor, /*upper=*/false);
}

Eigen::VectorXd ModelCoordinates::GreatestOffset(const Point& anchor) const {
  return OffsetOfBounds(anchor, /*upper=*/true);
}

Eigen::VectorXd ModelCoordinates::OffsetOfBounds(const Point& anchor, bool upper) const {
  Eigen::VectorXd offset = Eigen::VectorXd::Constant(dimension_, upper ? kInfinity : -kInfinity);
  int at = discrete_dimension();
  for (const int index : continuous_) {
    const Variable& variable = space_.variable(index);
    offset[at++] =
        ScaledDifference(variable, anchor[index], upper ? variable.upper() : variable.lower());
  }
  return offset;
}

}  // namespace natgrad
