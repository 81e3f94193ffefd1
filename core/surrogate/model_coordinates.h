// Points as offsets from an anchor, in the coordinates in which an objective is most likely to be a
// quadratic: the values or their logarithms, an indicator for each option of a choice, and Log on a
// manifold.
#pragma once

#include <Eigen/Core>
#include <vector>

#include "core/manifold/tangent_frame.h"
#include "core/space/space.h"

namespace natgrad {

class ModelCoordinates {
 public:
  explicit ModelCoordinates(Space space);

  int dimension() const { return dimension_; }

  // The coordinates of discrete variables, which come first.
  int discrete_dimension() const { return discrete_dimension_; }

  // Whether the discrete variables are equal.
  bool SameLevels(const Point& left, const Point& right) const;

  // False for the anchor of a damaged state.
  bool Fits(const Point& anchor) const { return space_.Contains(anchor); }

  // The functions below need one.
  void SetAnchor(const Point& anchor);

  Eigen::VectorXd Offset(const Point& point) const;

  // Discrete variables stay as in the anchor, and the others within their bounds.
  Point Moved(const Eigen::VectorXd& offset) const;

  // Infinite where there is no bound, as for discrete variables.
  Eigen::VectorXd LeastOffset() const;
  Eigen::VectorXd GreatestOffset() const;

 private:
  Eigen::VectorXd OffsetOfBounds(bool upper) const;

  Space space_;
  // Positions in a point.
  std::vector<int> discrete_;
  std::vector<int> continuous_;
  int discrete_dimension_ = 0;
  int dimension_ = 0;

  Point anchor_;
  std::vector<TangentFrame> frames_;
};

}  // namespace natgrad
