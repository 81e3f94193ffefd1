// A space as R^n, for algorithms that search with a continuous distribution.
//
// Every position of R^n gives a point of the space, so an algorithm needs no bounds. Coordinates
// are scaled so that 1 is a good first standard deviation for each. Each free variable has one,
// except for choices, which have no order: they are left to the algorithm. After them
// come those of each manifold, which are accurate near the position of the last Recenter.
#pragma once

#include <Eigen/Core>
#include <optional>
#include <vector>

#include "core/space/search_axes.h"
#include "core/space/search_frame.h"
#include "core/space/space.h"

namespace natgrad {

// How often a settled discrete variable should take another value: rarely enough that most samples
// keep all of them, and so still teach the continuous variables something.
double EscapeProbability(const Space& space);

class SearchCoordinates {
 public:
  explicit SearchCoordinates(const Space& space);

  // At least 1: a space that needs no coordinate gets one that does nothing.
  int dimension() const { return start_.size(); }

  // The first guess, or else the middle of the range. Without two bounds it is 0, or one standard
  // deviation inside the bound if 0 is not that far inside.
  const Eigen::VectorXd& start() const { return start_; }

  // Choices are at their first option.
  Point ToPoint(const Eigen::Ref<const Eigen::VectorXd>& position) const;

  // Many positions give the same point. This one is close to `near`.
  Eigen::VectorXd ToPosition(const Point& point, const Eigen::VectorXd& near) const;

  // For each coordinate, -1 if its variable falls as it rises at this position, and otherwise 1.
  Eigen::VectorXd Directions(const Eigen::VectorXd& position) const;

  // Rolls each manifold's frame to this position, whose point stays the same.
  void Recenter(const Eigen::VectorXd& position);

  // Moves each discrete variable's coordinate to the middle of its level. The point stays the same.
  void Center(Eigen::Ref<Eigen::VectorXd> position) const;

  // Gives a discrete variable a value, and returns its coordinate. A choice has none.
  std::optional<int> SetLevel(int variable, double value,
                              Eigen::Ref<Eigen::VectorXd> position) const;

  // Changes a distribution's mean and standard deviations so that no discrete variable freezes at
  // one value, and no bounded one spreads wider than its range has use for. Returns how many
  // discrete variables have settled at their least deviation.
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
