#include "core/local/planning/steps/box.h"

#include <algorithm>

namespace natgrad {
namespace {

// The greatest half width along a manifold: half of a usual range. Farther out, the manifold's
// coordinates are too distorted or wrap around.
constexpr double kUsualHalfRange = 2;

}  // namespace

Box Box::Around(const ModelCoordinates& coordinates, const Eigen::VectorXd& half_widths) {
  Box box{.lower = coordinates.LeastOffset().cwiseMax(-half_widths),
          .upper = coordinates.GreatestOffset().cwiseMin(half_widths)};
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

Box Box::Around(const ModelCoordinates& coordinates, double half_width) {
  return Around(coordinates, Eigen::VectorXd::Constant(coordinates.dimension(), half_width));
}

void Box::FreezeLevels(const ModelCoordinates& coordinates) {
  lower.head(coordinates.discrete_dimension()).setZero();
  upper.head(coordinates.discrete_dimension()).setZero();
  choice_changes = 0;
}

Point Box::Sample(const ModelCoordinates& coordinates, Random& random) const {
  Eigen::VectorXd offset(lower.size());
  for (int i = 0; i < offset.size(); ++i) offset[i] = random.Uniform(lower[i], upper[i]);
  Point point = coordinates.Moved(offset);
  for (const int index : coordinates.choices()) {
    if (random.Uniform() * coordinates.choices().size() < choice_changes) {
      point[index] = coordinates.space().variable(index).Sample(random);
    }
  }
  return point;
}

}  // namespace natgrad
