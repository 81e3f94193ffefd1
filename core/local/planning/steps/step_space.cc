#include "core/local/planning/steps/step_space.h"

#include <algorithm>
#include <utility>

#include "core/space/search_coordinates.h"

namespace natgrad {

StepSpace::StepSpace(const Problem& problem)
    : ModelCoordinates(problem.space, Indicators::kAll),
      variables_(VariablesOfCoordinates()),
      grids_(problem.grids),
      allowed_(problem.allowed) {}

Point StepSpace::Allowed(Point point, Random& random) const {
  return allowed_ ? allowed_->Nearest(std::move(point), random) : point;
}

Point StepSpace::ForHandingOut(Point point, Random& random) const {
  if (!allowed_) RoundToGrids(grids_, point);
  return Allowed(std::move(point), random);
}

std::optional<Point> StepSpace::NeighbourOfAnchor(Random& random) const {
  Point point = anchor();
  const int index = variables_[random.Below(discrete_dimension())];
  const Variable& variable = space().variable(index);
  const int64_t level = variable.NearestLevel(point[index]);
  const int64_t last = variable.levels() - 1;
  if (variable.kind() == Variable::Kind::kUnordered) {
    point[index] = variable.Value((level + 1 + random.Below(last)) % variable.levels());
  } else {
    const bool up = level == 0 || (level < last && random.Below(2) == 0);
    point[index] = variable.Value(up ? level + 1 : level - 1);
  }
  if (space().rules().Hold(point)) return Allowed(std::move(point), random);
  return allowed_->MendAround(std::move(point), index, /*cost=*/nullptr, random);
}

Point StepSpace::SampleAnywhere(Random& random) const {
  return allowed_ ? allowed_->Sample(random) : space().Sample(random);
}

Point StepSpace::Middle(Random& random) const {
  const SearchCoordinates coordinates(space());
  Point middle = coordinates.ToPoint(coordinates.start());
  for (const int index : space().flat_variables()) {
    const Variable& variable = space().variable(index);
    if (variable.kind() == Variable::Kind::kUnordered) middle[index] = variable.Sample(random);
    middle[index] = variable.initial().value_or(middle[index]);
  }
  return Allowed(std::move(middle), random);
}

std::vector<bool> StepSpace::InactiveCoordinates(const Point& point) const {
  std::vector<bool> flags(dimension());
  if (!has_conditions()) return flags;
  const std::vector<bool> inactive = space().conditions().InactiveVariables(point);
  for (int i = 0; i < dimension(); ++i) flags[i] = inactive[variables_[i]];
  return flags;
}

std::vector<bool> StepSpace::FrozenCoordinates(const Point& point) const {
  std::vector<bool> flags = InactiveCoordinates(point);
  const auto& deciding = space().conditions().deciding_variables();
  for (const auto& [index, at] : ordered()) {
    if (std::ranges::find(deciding, index) != deciding.end()) flags[at] = true;
  }
  return flags;
}

int StepSpace::FreeDimension(const Point& point) const {
  if (!allowed_) return space().dimension();
  const std::vector<bool> inactive = space().conditions().InactiveVariables(point);
  int count = space().dimension();
  for (int i = 0; i < dimension(); ++i) {
    const int index = variables_[i];
    const bool further_indicator = i > 0 && i < discrete_dimension() && variables_[i - 1] == index;
    if (inactive[index] && !further_indicator) --count;
  }
  for (const RulePart& part : space().rules().parts()) {
    const auto& [excess, relation] = part.comparison;
    if (relation == Comparison::Relation::kEqual && excess.Evaluate({point, &inactive})) --count;
  }
  return std::max(count, 1);
}

}  // namespace natgrad
