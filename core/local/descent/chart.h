// Local coordinates around one point of a space: one for each continuous real, and then those of a
// tangent frame for each manifold. A unit is about a variable's first standard deviation. Discrete
// variables have no coordinates.
#pragma once

#include <Eigen/Core>
#include <vector>

#include "core/manifold/tangent_frame.h"
#include "core/space/space.h"
#include "core/support/archive.h"

namespace natgrad {

class Chart {
 public:
  Chart(Space space, Point center);

  int dimension() const { return space_.dimension() - std::ssize(discrete_); }
  const Point& center() const { return center_; }

  // The positions of the free variables that have no coordinate.
  const std::vector<int>& discrete() const { return discrete_; }

  // The point that `step` leads to from the center. A real stops at its bounds.
  Point PointAt(const Eigen::VectorXd& step) const;
  Eigen::VectorXd StepTo(const Point& point) const;

  // The step that PointAt really takes along one coordinate when asked for `length`: shorter at a
  // bound, and longer if that is too short to change the number.
  double Displacement(int coordinate, double length) const;

  // Whether the center lies on a bound that `direction` points out of.
  bool Blocked(int coordinate, double direction) const;

  // The greatest multiple of `direction` that is a useful step on every manifold.
  double LongestMultiple(const Eigen::VectorXd& direction) const;

  // Converts a gradient at the center from the point's own numbers to the chart's coordinates.
  Eigen::VectorXd Slopes(const std::vector<double>& gradient) const;

  // Moves the center. The frames are transported along, so that the coordinates of a tangent vector
  // stay valid.
  void MoveTo(Point point);

  void Transfer(Archive& archive);

 private:
  // The coordinate of one continuous real.
  struct Line {
    double Moved(double value, double length) const;
    double Length(double from, double to) const;

    int variable;
    bool log;
    double lower;
    double upper;
    double scale;
  };

  // Calls `visit` with each frame, its manifold, and the index of its first coordinate.
  template <typename Visitor>
  void ForEachManifold(const Visitor& visit) const;

  Space space_;
  std::vector<Line> lines_;
  std::vector<int> discrete_;
  Point center_;
  std::vector<TangentFrame> frames_;
};

}  // namespace natgrad
