// How the value and the constraints vary together among recent results.
//
// Over samples of a normal distribution, the covariance of two functions is about the inner product
// of their gradients in the distribution's own metric. So the multipliers of the linearized problem
// follow from outcomes alone, in any dimension.
#pragma once

#include <Eigen/Core>
#include <optional>
#include <span>
#include <vector>

#include "core/outcome.h"

namespace natgrad {

// Only so many constraints get a multiplier at a time: those that are violated most.
inline constexpr int kMaxMultipliers = 200;

// Makes a function's values comparable with another's.
struct Standardizer {
  // In standard deviations, from `center` or from zero. They are finite, and so are their squares.
  double Deviation(double number) const;
  double Size(double number) const;

  double center = 0;
  double half_deviation = 1;  // Unlike the whole, it cannot overflow.
};

struct LocalModel {
  struct Constraint {
    int index;
    Standardizer scale;
  };

  // Nothing if no constraint with a slope is near, or if too few outcomes tell of the value's.
  static std::optional<LocalModel> Fit(std::span<const Outcome> outcomes);

  // The violation of the constraints without a slope.
  double FlagViolation(const Outcome& outcome) const;

  Standardizer value;
  // Constraints whose values tie, as those of a flag or of max(0, g) do.
  std::vector<int> flags;
  // The others that are within reach. The first `slopes.cols()` are the most violated.
  std::vector<Constraint> near;

  // The outcomes that were used: no outliers, and none with a raised flag.
  std::vector<int> rows;
  // Their deviations, in columns of length 1.
  Eigen::VectorXd value_slope;
  Eigen::MatrixXd slopes;
};

}  // namespace natgrad
