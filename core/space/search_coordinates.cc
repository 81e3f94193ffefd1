#include "core/space/search_coordinates.h"

#include <algorithm>

namespace natgrad {

double EscapeProbability(const Space& space) {
  const auto count = std::ranges::count_if(space.variables(), [](const Variable& variable) {
    return variable.discrete() && !variable.fixed();
  });
  return 0.25 / std::max<double>(count, 3);
}

SearchCoordinates::SearchCoordinates(const Space& space) {
  for (const Variable& variable : space.variables()) fixed_values_.push_back(variable.lower());
  const double escape = EscapeProbability(space);
  for (const int index : space.free_variables()) {
    const Variable& variable = space.variable(index);
    if (variable.kind() == Variable::Kind::kUnordered) continue;
    const int coordinate = variables_.size();
    if (variable.discrete()) {
      levels_.push_back({LevelAxis(variable, escape), index, coordinate});
    } else {
      reals_.push_back({RealAxis(variable), index, coordinate});
    }
    variables_.push_back(index);
  }

  start_.setZero(std::max<int>(variables_.size(), 1));
  for (const auto& [axis, variable, at] : reals_) start_[at] = axis.start();
  for (const auto& [axis, variable, at] : levels_) {
    if (const auto guess = space.variable(variable).initial()) start_[at] = axis.Coordinate(*guess);
  }
}

Point SearchCoordinates::ToPoint(const Eigen::Ref<const Eigen::VectorXd>& position) const {
  Point point = fixed_values_;
  for (const auto& [axis, variable, at] : reals_) point[variable] = axis.Value(position[at]);
  for (const auto& [axis, variable, at] : levels_) point[variable] = axis.Value(position[at]);
  return point;
}

Eigen::VectorXd SearchCoordinates::ToPosition(const Point& point,
                                              const Eigen::VectorXd& near) const {
  Eigen::VectorXd position = near;
  for (const auto& [axis, variable, at] : reals_) {
    position[at] = axis.Coordinate(point[variable], near[at]);
  }
  for (const auto& [axis, variable, at] : levels_) position[at] = axis.Coordinate(point[variable]);
  return position;
}

void SearchCoordinates::Center(Eigen::Ref<Eigen::VectorXd> position) const {
  for (const auto& [axis, variable, at] : levels_) position[at] = axis.Center(position[at]);
}

std::optional<int> SearchCoordinates::SetLevel(int variable, double value,
                                               Eigen::Ref<Eigen::VectorXd> position) const {
  const auto level = std::ranges::find(levels_, variable, &Placed<LevelAxis>::variable);
  if (level == levels_.end()) return std::nullopt;
  position[level->coordinate] = level->axis.Coordinate(value);
  return level->coordinate;
}

int SearchCoordinates::Confine(Eigen::VectorXd& mean, Eigen::VectorXd& deviations) const {
  for (const auto& [axis, variable, at] : reals_) {
    deviations[at] = std::min(deviations[at], axis.max_deviation());
  }
  int settled = 0;
  for (const auto& [axis, variable, at] : levels_)
    settled += axis.Confine(mean[at], deviations[at]);
  return settled;
}

std::vector<int> SearchCoordinates::ContinuousCoordinates() const {
  std::vector<int> coordinates;
  coordinates.reserve(reals_.size());
  for (const auto& real : reals_) coordinates.push_back(real.coordinate);
  return coordinates;
}

bool SearchCoordinates::ContinuousBelow(const Eigen::VectorXd& deviations, double tolerance) const {
  const auto below = [&](const auto& real) { return deviations[real.coordinate] < tolerance; };
  return !reals_.empty() && std::ranges::all_of(reals_, below);
}

}  // namespace natgrad
