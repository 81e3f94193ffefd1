// The increasing maps that turn a simulator's outputs into numbers that a Gaussian process fits
// well: first OutputUnits, then OutputWarp.
#pragma once

#include <Eigen/Core>
#include <cmath>

namespace natgrad {

// Removes an output's units: (output - median) / spread. It cannot overflow.
class OutputUnits {
 public:
  OutputUnits() = default;

  // The spread is the upper quartile of the distances from the median, so outliers do not set it.
  explicit OutputUnits(const Eigen::Ref<const Eigen::VectorXd>& outputs);

  double Apply(double output) const;
  double Undo(double standardized) const { return median_ + spread_ * standardized; }

  double spread() const { return spread_; }

  template <typename Archive>
  void Transfer(Archive& archive) {
    archive(median_, spread_);
  }

 private:
  double median_ = 0;
  double spread_ = 1;
};

// width * asinh((y - center) / width), after Snelson, Rasmussen and Ghahramani, "Warped Gaussian
// processes" (NIPS 2003). It is linear if the width is large, a logarithm if the center lies beyond
// the data, and in between it tames outliers on both sides.
struct OutputWarp {
  double Apply(double y) const { return width * std::asinh((y - center) / width); }
  double Undo(double warped) const { return center + width * std::sinh(Angle(warped)); }

  // The derivative of Undo.
  double UndoSlope(double warped) const { return std::cosh(Angle(warped)); }

  template <typename Archive>
  void Transfer(Archive& archive) {
    archive(center, width);
  }

  double center = 0;
  double width = 1;

 private:
  // The argument of sinh and cosh. Its limit lies far beyond any standardized output, and prevents
  // overflow.
  static constexpr double kGreatestAngle = 60;
  double Angle(double warped) const {
    return std::fmin(std::fmax(warped / width, -kGreatestAngle), kGreatestAngle);
  }
};

}  // namespace natgrad
