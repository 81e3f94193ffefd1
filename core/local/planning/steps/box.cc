#include "core/local/planning/steps/box.h"

#include <algorithm>
#include <utility>

namespace natgrad {
namespace {

// The greatest half width along a manifold: half of a usual range. Farther out, the manifold's
// coordinates are too distorted or wrap around.
constexpr double kUsualHalfRange = 2;

// The least half width along a variable that is inactive at the anchor. The anchor says nothing
// about where it should lie once it is active.
constexpr double kInactiveHalfWidth = 0.8;

// Draws that break a rule are repeated so many times, before one is moved into the rules.
constexpr int kRedraws = 3;
// That puts it on a boundary. So it is then drawn in, to at least this share of its offset.
constexpr double kLeastKeptShare = 0.5;

Point Draw(const Box& box, const StepSpace& coordinates, Random& random) {
  Eigen::VectorXd offset(box.lower.size());
  for (int i = 0; i < offset.size(); ++i) offset[i] = random.Uniform(box.lower[i], box.upper[i]);
  Point point = coordinates.Moved(offset);

  const Space& space = coordinates.space();
  const std::vector<bool> inactive = space.conditions().InactiveVariables(coordinates.anchor());
  const int active_choices =
      std::ranges::count_if(coordinates.choices(), [&](int index) { return !inactive[index]; });
  for (const int index : coordinates.choices()) {
    if (inactive[index] || random.Uniform() * active_choices < box.choice_changes) {
      point[index] = space.variable(index).Sample(random);
    }
  }
  space.conditions().Canonicalize(point);
  return point;
}

}  // namespace

Box Box::Around(const StepSpace& coordinates, const Eigen::VectorXd& half_widths) {
  Eigen::VectorXd widened = half_widths;
  const std::vector<bool> inactive = coordinates.InactiveCoordinates(coordinates.anchor());
  for (int i = 0; i < widened.size(); ++i) {
    if (inactive[i]) widened[i] = std::max(widened[i], kInactiveHalfWidth);
  }
  Box box{.lower = coordinates.LeastOffset().cwiseMax(-widened),
          .upper = coordinates.GreatestOffset().cwiseMin(widened)};
  const Space& space = coordinates.space();
  const int curved = space.dimension() - space.flat_variables().size();
  box.lower.tail(curved) = box.lower.tail(curved).cwiseMax(-kUsualHalfRange);
  box.upper.tail(curved) = box.upper.tail(curved).cwiseMin(kUsualHalfRange);

  // A choice's indicators never move smoothly.
  const Box reach = box;
  box.lower.head(coordinates.discrete_dimension()).setZero();
  box.upper.head(coordinates.discrete_dimension()).setZero();
  for (const auto& [index, at] : coordinates.ordered()) {
    const Variable& variable = space.variable(index);
    const int64_t level = variable.NearestLevel(coordinates.anchor()[index]);
    const auto offset_of = [&, index = index, at = at](int64_t other) {
      Point neighbour = coordinates.anchor();
      neighbour[index] = variable.Value(std::clamp<int64_t>(other, 0, variable.levels() - 1));
      return coordinates.Offset(neighbour)[at];
    };
    box.lower[at] = std::min(reach.lower[at], offset_of(level - 1));
    box.upper[at] = std::max(reach.upper[at], offset_of(level + 1));
  }
  return box;
}

Box Box::Around(const StepSpace& coordinates, double half_width) {
  return Around(coordinates, Eigen::VectorXd::Constant(coordinates.dimension(), half_width));
}

void Box::FreezeLevels(const StepSpace& coordinates) {
  lower.head(coordinates.discrete_dimension()).setZero();
  upper.head(coordinates.discrete_dimension()).setZero();
  choice_changes = 0;
}

Point Box::Sample(const StepSpace& coordinates, Random& random) const {
  Point point = Draw(*this, coordinates, random);
  if (!coordinates.has_rules()) return point;
  for (int left = kRedraws; left > 0; --left) {
    if (coordinates.space().rules().Hold(point)) return point;
    point = Draw(*this, coordinates, random);
  }
  const Point on_boundary = coordinates.Allowed(std::move(point), random);
  point = coordinates.Moved(random.Uniform(kLeastKeptShare, 1) * coordinates.Offset(on_boundary));
  for (const int index : coordinates.space().flat_variables()) {
    if (coordinates.space().variable(index).discrete()) point[index] = on_boundary[index];
  }
  return coordinates.Allowed(std::move(point), random);
}

}  // namespace natgrad
