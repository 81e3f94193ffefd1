// Presents a space as R^n, for algorithms that search with a continuous distribution.
//
// Every position in R^n gives a point of the space, so an algorithm needs no bounds. Coordinates
// are scaled so that 1 is a good first standard deviation for each. Each free variable has one
// coordinate, except for choices, which have no order and are left to the algorithm. The manifolds'
// coordinates come last, and are accurate near the position of the last Recenter.
#pragma once

#include <Eigen/Core>
#include <optional>
#include <vector>

#include "core/space/search_axes.h"
#include "core/space/search_frame.h"
#include "core/space/space.h"

namespace natgrad {

// Returns the probability with which a settled discrete variable takes another value. It is low
// enough that about three samples in four keep all settled values, and so still teach the
// continuous variables something.
double EscapeProbability(const Space& space);

class SearchCoordinates {
 public:
  explicit SearchCoordinates(const Space& space);

  // The dimension is at least 1: a space that needs no coordinate gets one that has no effect.
  int dimension() const { return start_.size(); }

  // The position of the first guess, or else of the middle of the range. A variable without two
  // bounds starts at 0, or one standard deviation inside its bound if 0 is not that far inside.
  const Eigen::VectorXd& start() const { return start_; }

  // In the returned point, choices are at their first option.
  Point ToPoint(const Eigen::Ref<const Eigen::VectorXd>& position) const;

  // Many positions give the same point. This returns one that is close to `near`.
  Eigen::VectorXd ToPosition(const Point& point, const Eigen::VectorXd& near) const;

  // For each coordinate, -1 if its variable falls as it rises at this position, and otherwise 1.
  Eigen::VectorXd Directions(const Eigen::VectorXd& position) const;

  // Rolls each manifold's frame to this position, whose point stays the same.
  void Recenter(const Eigen::VectorXd& position);

  // Moves each discrete variable's coordinate to the middle of its level. The point stays the same.
  void Center(Eigen::Ref<Eigen::VectorXd> position) const;

  // Moves `position` so that a discrete variable has that value, and returns the variable's
  // coordinate. Returns nothing for a choice.
  std::optional<int> SetLevel(int variable, double value,
                              Eigen::Ref<Eigen::VectorXd> position) const;

  // Changes a distribution's mean and standard deviations so that no discrete variable freezes at
  // one value, and no bounded one spreads much wider than its range. Returns how many discrete
  // variables have settled at their least deviation.
  int Confine(Eigen::VectorXd& mean, Eigen::VectorXd& deviations) const;

  // Whether there are continuous variables, and all of their deviations are below `tolerance`.
  bool ContinuousBelow(const Eigen::VectorXd& deviations, double tolerance) const;

  bool has_levels() const { return !levels_.empty(); }
  std::vector<int> ContinuousCoordinates() const;

  // For each coordinate, its variable's position in a point. A manifold's k-th coordinate is
  // given as its k-th number.
  const std::vector<int>& variables() const { return variables_; }

  void Transfer(Archive& archive);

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
  std::vector<SearchFrame> frames_;
  std::vector<int> variables_;
  Eigen::VectorXd start_;
};

}  // namespace natgrad
