#include "core/space/search_coordinates.h"

#include <algorithm>

namespace natgrad {
namespace {

// How often a settled discrete variable takes another value: rarely enough that most samples keep
// all of them, and so still teach the continuous variables something.
double EscapeProbability(const Space& space) {
  const auto count = std::ranges::count_if(space.variables(), [](const Variable& variable) {
    return variable.discrete() && !variable.fixed();
  });
  return 0.4 / std::max<double>(count, 3);
}

bool HasAxisPerOption(const Variable& variable) {
  return variable.kind() == Variable::Kind::kUnordered && variable.levels() > 2;
}

}  // namespace

int SearchCoordinates::DimensionOf(const Space& space) {
  int dimension = 0;
  for (const int index : space.free_variables()) {
    dimension += HasAxisPerOption(space.variable(index)) ? space.variable(index).levels() : 1;
  }
  return std::max(dimension, 1);
}

SearchCoordinates::SearchCoordinates(const Space& space) {
  for (const Variable& variable : space.variables()) fixed_values_.push_back(variable.lower());
  const double escape = EscapeProbability(space);
  int dimension = 0;
  for (const int index : space.free_variables()) {
    const Variable& variable = space.variable(index);
    if (HasAxisPerOption(variable)) {
      choices_.push_back({ChoiceAxes(variable, escape), index, dimension});
      dimension += choices_.back().axis.size();
      continue;
    }
    if (variable.discrete()) {
      levels_.push_back({LevelAxis(variable, escape), index, dimension});
    } else {
      reals_.push_back({RealAxis(variable), index, dimension});
    }
    scalar_variables_.push_back(index);
    scalar_coordinates_.push_back(dimension++);
  }

  start_.setZero(DimensionOf(space));
  for (const auto& [axis, variable, at] : reals_) start_[at] = axis.start();
  for (const auto& [axis, variable, at] : levels_) {
    if (const auto guess = space.variable(variable).initial()) start_[at] = axis.Coordinate(*guess);
  }
  for (const auto& [axis, variable, at] : choices_) {
    if (const auto guess = space.variable(variable).initial()) {
      ChoiceAxes::Favour(*guess, start_.segment(at, axis.size()));
    }
  }
}

Point SearchCoordinates::ToPoint(const Eigen::Ref<const Eigen::VectorXd>& position) const {
  Point point = fixed_values_;
  for (const auto& [axis, variable, at] : reals_) point[variable] = axis.Value(position[at]);
  for (const auto& [axis, variable, at] : levels_) point[variable] = axis.Value(position[at]);
  for (const auto& [axis, variable, at] : choices_) {
    point[variable] = ChoiceAxes::Value(position.segment(at, axis.size()));
  }
  return point;
}

Eigen::VectorXd SearchCoordinates::ToPosition(const Point& point,
                                              const Eigen::VectorXd& near) const {
  Eigen::VectorXd position = near;
  for (const auto& [axis, variable, at] : reals_) {
    position[at] = axis.Coordinate(point[variable], near[at]);
  }
  for (const auto& [axis, variable, at] : levels_) position[at] = axis.Coordinate(point[variable]);
  for (const auto& [axis, variable, at] : choices_) {
    ChoiceAxes::Favour(point[variable], position.segment(at, axis.size()));
  }
  return position;
}

void SearchCoordinates::Confine(Eigen::VectorXd& mean, Eigen::VectorXd& deviations) const {
  for (const auto& [axis, variable, at] : reals_) {
    deviations[at] = std::min(deviations[at], axis.max_deviation());
  }
  for (const auto& [axis, variable, at] : levels_) axis.Confine(mean[at], deviations[at]);
  for (const auto& [axis, variable, at] : choices_) {
    axis.Confine(mean.segment(at, axis.size()), deviations.segment(at, axis.size()));
  }
}

bool SearchCoordinates::ContinuousBelow(const Eigen::VectorXd& deviations, double tolerance) const {
  const auto below = [&](const auto& real) { return deviations[real.coordinate] < tolerance; };
  return !reals_.empty() && std::ranges::all_of(reals_, below);
}

}  // namespace natgrad
