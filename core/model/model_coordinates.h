// The input coordinates of the models. A point is given as its offset from an "anchor", which is
// usually the best point so far.
//
// The coordinates are those in which a simulator's outputs are most likely to be smooth: the values
// or their logarithms, an indicator for each option of a choice, and the logarithmic map on a
// manifold. The unit is a variable's scale, so a usual range is 4 long.
#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <span>
#include <vector>

#include "core/manifold/tangent_frame.h"
#include "core/space/space.h"

namespace natgrad {

class ModelCoordinates {
 public:
  // A linear fit needs no indicator for the anchor's own option. Distances need them all, so that
  // any two options are equally far apart.
  enum class Indicators : uint8_t { kAll, kAllButAnchors };

  // A discrete variable whose neighbouring levels are alike.
  struct OrderedAxis {
    int variable;
    int coordinate;
  };

  ModelCoordinates(Space space, Indicators indicators);

  const Space& space() const { return space_; }
  int dimension() const { return dimension_; }

  // The number of coordinates that belong to discrete variables. Those coordinates come first.
  int discrete_dimension() const { return discrete_dimension_; }

  const std::vector<OrderedAxis>& ordered() const { return ordered_; }

  // The choices' positions in a point.
  const std::vector<int>& choices() const { return choices_; }

  // For each coordinate, the position in a point of its variable or its manifold's first variable.
  std::vector<int> VariablesOfCoordinates() const;

  // Whether the two points agree in all discrete variables.
  bool SameLevels(const Point& left, const Point& right) const;

  // Whether `anchor` lies in the space. One that was restored from damaged state may not.
  bool Fits(const Point& anchor) const { return space_.Contains(anchor); }

  // Must be called before any of the functions below.
  void SetAnchor(const Point& anchor);
  const Point& anchor() const { return anchor_; }

  Eigen::VectorXd Offset(const Point& point) const;

  // The point of the space that is nearest to `offset`. Its choices stay as in the anchor.
  Point Moved(const Eigen::VectorXd& offset) const;

  // As Moved, but ordered variables may lie between their levels.
  Point Relaxed(const Eigen::VectorXd& offset) const;

  // The offsets of the bounds. They are infinite where there is no bound, as for choices and
  // manifolds.
  Eigen::VectorXd LeastOffset() const;
  Eigen::VectorXd GreatestOffset() const;

  // Converts a gradient at `point` from the point's own numbers to these coordinates. The
  // derivatives along discrete variables are zero.
  Eigen::VectorXd Slopes(const Point& point, std::span<const double> gradient) const;

  // As Slopes, but with the derivatives along ordered variables too.
  Eigen::VectorXd RelaxedSlopes(const Point& point, std::span<const double> gradient) const;

 private:
  int IndicatorCount(const Variable& choice) const;
  Eigen::VectorXd OffsetOfBounds(bool upper) const;

  Space space_;
  Indicators indicators_;
  std::vector<OrderedAxis> ordered_;
  // The positions in a point of each kind of variable.
  std::vector<int> discrete_;
  std::vector<int> choices_;
  std::vector<int> continuous_;
  int discrete_dimension_ = 0;
  int dimension_ = 0;

  Point anchor_;
  std::vector<TangentFrame> frames_;
};

}  // namespace natgrad
