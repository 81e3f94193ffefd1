// The trials around a best fit, in the form that the residuals' slopes are estimated from.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/space/space.h"

namespace natgrad {

// A continuous variable outside of the manifolds. Its coordinate is zero at the best fit, follows
// the logarithm where that is declared, and has Variable::scale() as its unit.
struct FitAxis {
  int position = 0;  // In a point.
  double lower = 0;
  double upper = 0;
  // The change of the user's value for one unit of the coordinate, at the best fit.
  double unit = 1;
  // The size of the best value, in units of the coordinate.
  double magnitude = 0;
};

class FitSample {
 public:
  struct Neighbour {
    std::vector<double> offset;  // Along the axes.
    // Its residuals less the best fit's, in a frame whose first axis points along the best fit's.
    // Of a long list, the other numbers are a sketch that keeps lengths within about 1%.
    std::vector<double> change;
  };

  FitSample(Space space, Point best, std::span<const double> residuals);

  // Unset if the point differs from the best in a variable that has no axis.
  std::optional<double> DistanceTo(const Point& point) const;

  // Which of the points at these distances to add, in this order, until the sample is full. A
  // search that has converged has most of its points too close together to show a slope, so each
  // scale of distance gets an equal share.
  std::vector<size_t> Choose(std::span<const double> distances) const;

  // There must be as many residuals as the best fit has. A step that is too short to show in the
  // simulator's digits is passed over.
  void Add(const Point& point, std::span<const double> residuals);
  bool full() const { return neighbours_.size() >= capacity(); }

  const std::vector<FitAxis>& axes() const { return axes_; }
  const std::vector<Neighbour>& neighbours() const { return neighbours_; }
  int64_t residual_count() const { return std::ssize(residuals_); }
  // The length of the best fit's residuals.
  double misfit() const { return misfit_; }

 private:
  size_t capacity() const;
  double Coordinate(int position, double value) const;
  std::vector<double> OffsetOf(const Point& point) const;

  Space space_;
  Point best_;
  std::vector<double> residuals_;
  double misfit_;
  std::vector<FitAxis> axes_;
  std::vector<int> held_;  // The positions of the free variables without an axis.
  std::vector<Neighbour> neighbours_;
};

}  // namespace natgrad
