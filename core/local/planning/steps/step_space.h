// The models' coordinates, together with what is known before any evaluation: the rules, and which
// variables are active at a point.
#pragma once

#include <optional>
#include <vector>

#include "core/allowed/allowed_points.h"
#include "core/model/model_coordinates.h"
#include "core/problem.h"
#include "core/space/formulas/conditions.h"
#include "core/space/formulas/rules.h"

namespace natgrad {

class StepSpace : public ModelCoordinates {
 public:
  explicit StepSpace(const Problem& problem);

  bool has_rules() const { return !space().rules().empty(); }
  bool has_conditions() const { return !space().conditions().empty(); }

  // The nearest point that keeps the rules and is canonical. Without rules or conditions, that is
  // the point itself.
  Point Allowed(Point point, Random& random) const;

  // As Allowed, and on the rounding grids in any case.
  Point ForHandingOut(Point point, Random& random) const;

  // Changes one discrete variable of the anchor at random, and others as far as the rules then
  // need, as in a swap of two bits. Returns nothing if that leaves no allowed point. The space must
  // have rules and a discrete variable.
  std::optional<Point> NeighbourOfAnchor(Random& random) const;

  // A random allowed point from the whole space.
  Point SampleAnywhere(Random& random) const;

  // The allowed point nearest to the user's first guesses. A variable without a guess gets the
  // middle of its range, or a random option if it is a choice.
  Point Middle(Random& random) const;

  // A flag for each coordinate: whether its variable is inactive at `point`.
  std::vector<bool> InactiveCoordinates(const Point& point) const;

  // A flag for each coordinate: whether a smooth step from `point` must leave it as it is, because
  // it is inactive, or because it is discrete and decides what else is active.
  std::vector<bool> FrozenCoordinates(const Point& point) const;

  // The number of directions in which `point` can move: the dimension of the space, less the
  // inactive variables and the equalities.
  int FreeDimension(const Point& point) const;

 private:
  std::vector<int> variables_;  // VariablesOfCoordinates.
  RoundingGrids grids_;
  std::optional<AllowedPoints> allowed_;
};

}  // namespace natgrad
