// How each kind of variable is laid along search coordinates. See search_coordinates.h.
#pragma once

#include <algorithm>
#include <cstdint>

#include "core/space/variable.h"

namespace natgrad {

// Maps a search coordinate to a continuous variable. The value, or its logarithm, is linear in the
// coordinate, except that it bends along a parabola near a bound and is mirrored beyond it. An
// optimum on a bound thus becomes an ordinary smooth minimum, and the map is nowhere constant.
class RealAxis {
 public:
  explicit RealAxis(const Variable& variable);

  double Value(double coordinate) const {
    if (log_ || coordinate - lower_mirror_ < bend_ || upper_mirror_ - coordinate < bend_) {
      return CurvedValue(coordinate);
    }
    return std::min(std::max(origin_ + coordinate * scale_, lower_), upper_);
  }

  // Of all the coordinates that give `value`, returns the one closest to `near`.
  double Coordinate(double value, double near) const;

  // Whether the value falls as the coordinate rises, as in every other mirror image.
  bool Reversed(double coordinate) const;

  // The coordinate of the first guess, or else 0.
  double start() const { return start_; }

  // The greatest useful standard deviation. A wider distribution would only overlap its own mirror
  // images.
  double max_deviation() const { return max_deviation_; }

 private:
  double Warp(double value) const;
  double Mirror(double coordinate) const;
  double CurvedValue(double coordinate) const;

  bool log_;
  double lower_;
  double upper_;
  // These four are "warped": logarithms of values on a log scale, and otherwise plain values.
  double warped_lower_;
  double warped_upper_;
  double scale_;
  double origin_;
  // The coordinates at which the value reaches each bound, and the length of each parabola.
  double lower_mirror_;
  double upper_mirror_;
  double bend_;
  double start_ = 0;
  double max_deviation_;
};

// Maps a search coordinate to an ordered discrete variable. The levels share the interval from -2
// to 2, evenly or by their logarithms, and a coordinate gives the nearest one.
class LevelAxis {
 public:
  // Confine ensures that a sample leaves the mean's level with a probability of at least `escape`,
  // or half of that at the first and the last level.
  LevelAxis(const Variable& variable, double escape);

  double Value(double coordinate) const { return variable_.Value(Level(coordinate)); }
  double Coordinate(double value) const { return LevelCoordinate(variable_.NearestLevel(value)); }
  double Center(double coordinate) const { return LevelCoordinate(Level(coordinate)); }

  // Adjusts a Gaussian's mean and standard deviation so that the variable cannot freeze. Returns
  // whether the variable has settled, meaning that its deviation is close to the least allowed.
  bool Confine(double& mean, double& deviation) const;

 private:
  int64_t Level(double coordinate) const;
  double LevelCoordinate(int64_t level) const;

  Variable variable_;
  bool log_;
  double origin_;
  double scale_;
  double reach_;  // The next level is at most this many standard deviations from the mean.
};

}  // namespace natgrad
