// The trials around a best fit, in the form that the residuals' slopes are estimated from.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/space/space.h"

namespace natgrad {

// A variable that gets a standard error: a continuous one outside of the manifolds. Its coordinate
// is zero at the best fit, is logarithmic if the variable is, and has Variable::scale() as its
// unit.
struct FitAxis {
  int position = 0;  // In a point.
  double lower = 0;  // The bounds, as coordinates.
  double upper = 0;
  // The change of the user's value for one unit of the coordinate, at the best fit.
  double unit = 1;
  // The size of the best value, in units of the coordinate.
  double magnitude = 0;
};

// The best fit, and a bounded number of the trials near it.
class FitSample {
 public:
  struct Neighbour {
    std::vector<double> offset;  // Along the axes.
    // The neighbour's residuals less the best fit's. The first number is the component along the
    // best fit's residuals, and the others are the rest. For a long list of residuals, the rest is
    // a sketch that keeps lengths to within about 1%.
    std::vector<double> change;
  };

  FitSample(Space space, Point best, std::span<const double> residuals);

  // The distance from the best fit. Unset if the point differs from it in a variable that has no
  // axis.
  std::optional<double> DistanceTo(const Point& point) const;

  // Returns the indices of the points at these distances that the caller should Add, in order,
  // until the sample is full. A search that has converged has most of its points too close together
  // to show a slope, so each scale of distance gets an equal share.
  std::vector<size_t> Choose(std::span<const double> distances) const;

  // There must be as many residuals as the best fit has. A point so close that the simulator's
  // digits do not show the step is ignored.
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
