// Points as offsets from an anchor, in the coordinates in which a simulator's outputs are most
// likely to be smooth: the values or their logarithms, an indicator for each option of a choice,
// and Log on a manifold. The unit is a variable's scale, so a usual range is 4 long.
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

  // The coordinates of discrete variables, which come first.
  int discrete_dimension() const { return discrete_dimension_; }

  const std::vector<OrderedAxis>& ordered() const { return ordered_; }

  // The choices' positions in a point.
  const std::vector<int>& choices() const { return choices_; }

  // Whether the discrete variables are equal.
  bool SameLevels(const Point& left, const Point& right) const;

  // False for the anchor of a damaged state.
  bool Fits(const Point& anchor) const { return space_.Contains(anchor); }

  // The functions below need one.
  void SetAnchor(const Point& anchor);
  const Point& anchor() const { return anchor_; }

  Eigen::VectorXd Offset(const Point& point) const;

  // The nearest point of the space. Its choices stay as in the anchor.
  Point Moved(const Eigen::VectorXd& offset) const;

  // Infinite where there is no bound, as for choices and manifolds.
  Eigen::VectorXd LeastOffset() const;
  Eigen::VectorXd GreatestOffset() const;

  // The derivatives along the coordinates at `point`, from those along the point's own numbers.
  // They are zero for discrete variables.
  Eigen::VectorXd Slopes(const Point& point, std::span<const double> gradient) const;

 private:
  int IndicatorCount(const Variable& choice) const;
  Eigen::VectorXd OffsetOfBounds(bool upper) const;

  Space space_;
  Indicators indicators_;
  std::vector<OrderedAxis> ordered_;
  // Positions in a point.
  std::vector<int> discrete_;
  std::vector<int> choices_;
  std::vector<int> continuous_;
  int discrete_dimension_ = 0;
  int dimension_ = 0;

  Point anchor_;
  std::vector<TangentFrame> frames_;
};

}  // namespace natgrad
