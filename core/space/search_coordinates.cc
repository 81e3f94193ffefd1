#include "core/space/search_coordinates.h"

#include <algorithm>

#include "core/space/curved_values.h"

namespace natgrad {

double EscapeProbability(const Space& space) {
  const auto count = std::ranges::count_if(space.variables(), [](const Variable& variable) {
    return variable.discrete() && !variable.fixed();
  });
  // With D variables, (1 - 0.25 / D)^D of the samples keep every value, which is about 0.78. The
  // 0.25 and the floor of 3 trade discrete exploration against continuous progress; no tuning is
  // recorded.
  return 0.25 / std::max<double>(count, 3);
}

SearchCoordinates::SearchCoordinates(const Space& space) {
  for (const Variable& variable : space.variables()) fixed_values_.push_back(variable.lower());
  const double escape = EscapeProbability(space);
  for (const int index : space.flat_variables()) {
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
  for (const PlacedManifold& placed : space.manifolds()) {
    frames_.emplace_back(placed, FirstGuessOrOrigin(space, placed), variables_.size());
    for (int k = 0; k < frames_.back().dimension(); ++k) variables_.push_back(placed.offset + k);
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
  for (const SearchFrame& frame : frames_) frame.SetPoint(position, point);
  return point;
}

Eigen::VectorXd SearchCoordinates::ToPosition(const Point& point,
                                              const Eigen::VectorXd& near) const {
  Eigen::VectorXd position = near;
  for (const auto& [axis, variable, at] : reals_) {
    position[at] = axis.Coordinate(point[variable], near[at]);
  }
  for (const auto& [axis, variable, at] : levels_) position[at] = axis.Coordinate(point[variable]);
  for (const SearchFrame& frame : frames_) frame.SetPosition(point, position);
  return position;
}

Eigen::VectorXd SearchCoordinates::Directions(const Eigen::VectorXd& position) const {
  Eigen::VectorXd directions = Eigen::VectorXd::Ones(dimension());
  for (const auto& [axis, variable, at] : reals_) {
    if (axis.Reversed(position[at])) directions[at] = -1;
  }
  return directions;
}

void SearchCoordinates::Recenter(const Eigen::VectorXd& position) {
  for (SearchFrame& frame : frames_) frame.RollTo(position);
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
  for (const SearchFrame& frame : frames_) frame.Confine(deviations);
  int settled = 0;
  for (const auto& [axis, variable, at] : levels_)
    settled += axis.Confine(mean[at], deviations[at]);
  return settled;
}

std::vector<int> SearchCoordinates::ContinuousCoordinates() const {
  std::vector<int> coordinates;
  coordinates.reserve(reals_.size());
  for (const auto& real : reals_) coordinates.push_back(real.coordinate);
  for (const SearchFrame& frame : frames_) {
    for (int k = 0; k < frame.dimension(); ++k) coordinates.push_back(frame.first() + k);
  }
  return coordinates;
}

bool SearchCoordinates::ContinuousBelow(const Eigen::VectorXd& deviations, double tolerance) const {
  const auto below = [&](const auto& real) { return deviations[real.coordinate] < tolerance; };
  const auto all_below = [&](const SearchFrame& frame) {
    return deviations.segment(frame.first(), frame.dimension()).maxCoeff() < tolerance;
  };
  return reals_.size() + frames_.size() > 0 && std::ranges::all_of(reals_, below) &&
         std::ranges::all_of(frames_, all_below);
}

void SearchCoordinates::Transfer(Archive& archive) {
  for (SearchFrame& frame : frames_) archive(frame);
}

}  // namespace natgrad
