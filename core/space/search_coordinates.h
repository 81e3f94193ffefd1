// A space as R^n, for algorithms that search with a continuous distribution.
//
// Every position of R^n gives a point of the space, so an algorithm needs no bounds. Coordinates
// are scaled so that 1 is a good first standard deviation for each. Fixed variables have none, a
// choice among three or more has one for each option, and any other variable has one.
#pragma once

#include <Eigen/Core>
#include <vector>

#include "core/space/search_axes.h"
#include "core/space/space.h"

namespace natgrad {

class SearchCoordinates {
 public:
  // The caller has checked that DimensionOf(space) is a size it can hold.
  explicit SearchCoordinates(const Space& space);

  // At least 1: a space of one point gets a coordinate that does nothing.
  static int DimensionOf(const Space& space);
  int dimension() const { return start_.size(); }

  // The first guess, or else the middle of the range. Without two bounds it is 0, or one standard
  // deviation inside the bound if 0 is not that far inside.
  const Eigen::VectorXd& start() const { return start_; }

  Point ToPoint(const Eigen::Ref<const Eigen::VectorXd>& position) const;

  // Many positions give the same point. This one is close to `near`.
  Eigen::VectorXd ToPosition(const Point& point, const Eigen::VectorXd& near) const;

  // Changes a distribution's mean and standard deviations so that no discrete variable freezes at
  // one value, and no bounded one spreads wider than its range has use for.
  void Confine(Eigen::VectorXd& mean, Eigen::VectorXd& deviations) const;

  // Whether there are continuous variables, and all of their deviations are below `tolerance`.
  bool ContinuousBelow(const Eigen::VectorXd& deviations, double tolerance) const;

  // The variables that have exactly one coordinate, in rising order, and those coordinates.
  const std::vector<int>& scalar_variables() const { return scalar_variables_; }
  const std::vector<int>& scalar_coordinates() const { return scalar_coordinates_; }

 private:
  template <typename Axis>
  struct Placed {
    Axis axis;
    int variable;
    int coordinate;
  };

  Point fixed_values_;
  std::vector<Placed<RealAxis>> reals_;
  std::vector<Placed<LevelAxis>> levels_;
  std::vector<Placed<ChoiceAxes>> choices_;
  std::vector<int> scalar_variables_;
  std::vector<int> scalar_coordinates_;
  Eigen::VectorXd start_;
};

}  // namespace natgrad
