// Points as offsets from an anchor, in the coordinates in which an objective is most likely to be a
// quadratic: the values or their logarithms, and an indicator for each option of a choice.
#pragma once

#include <Eigen/Core>
#include <vector>

#include "core/space/space.h"

namespace natgrad {

class ModelCoordinates {
 public:
  explicit ModelCoordinates(Space space);

  int dimension() const { return dimension_; }

  // The coordinates of discrete variables, which come first.
  int discrete_dimension() const { return dimension_ - continuous_.size(); }

  // Whether the discrete variables are equal.
  bool SameLevels(const Point& left, const Point& right) const;

  Eigen::VectorXd Offset(const Point& anchor, const Point& point) const;

  // Discrete variables stay as in the anchor, and the others within their bounds.
  Point Moved(const Point& anchor, const Eigen::VectorXd& offset) const;

  // Infinite where there is no bound, as for discrete variables.
  Eigen::VectorXd LeastOffset(const Point& anchor) const;
  Eigen::VectorXd GreatestOffset(const Point& anchor) const;

 private:
  Eigen::VectorXd OffsetOfBounds(const Point& anchor, bool upper) const;

  Space space_;
  // Positions in a point.
  std::vector<int> discrete_;
  std::vector<int> continuous_;
  int dimension_ = 0;
};

}  // namespace natgrad
