// A linear model of the objective and the constraints around a Gaussian, estimated from recent
// outcomes alone. The augmented Lagrangian (lagrangian.h) takes its multipliers from it.
//
// Over samples of a normal distribution, the covariance of two nearly linear functions is the inner
// product of their gradients in whitened coordinates. So a function's centered values at the
// samples can stand for its gradient, and are called its "slope" here. No regression on the
// positions is needed, and the number of results need not grow with the dimension.
#pragma once

#include <Eigen/Core>
#include <optional>
#include <span>
#include <vector>

#include "core/outcome.h"

namespace natgrad {

// At most this many constraints get a multiplier at a time: the most violated ones. The limit
// bounds the size of the quadratic program that each generation solves.
inline constexpr int kMaxMultipliers = 200;

// Converts a function's values to standard deviations, which makes functions comparable.
struct Standardizer {
  // (number - center) / deviation, and number / deviation. Both are clamped so that their squares
  // are finite.
  double Standardized(double number) const;
  double Scaled(double number) const;

  double center = 0;
  // Half of the standard deviation, which unlike the whole cannot overflow.
  double half_deviation = 1;
};

struct LocalModel {
  struct Constraint {
    int index;  // The position in Outcome::constraints.
    Standardizer scale;
  };

  // Returns nothing if no constraint with a slope is near, if too few outcomes are usable, or if
  // too many of the objective's values tie.
  static std::optional<LocalModel> Fit(std::span<const Outcome> outcomes);

  // The summed violation of the constraints in `flags`.
  double FlagViolation(const Outcome& outcome) const;

  Standardizer value;  // For the objective.
  // The indices of "flags": constraints whose values often tie, as those of a yes-or-no test or of
  // max(0, g) do. They have no usable slope.
  std::vector<int> flags;
  // The other constraints that samples violate or might violate, the most violated first. The first
  // `slopes.cols()` of them have a slope.
  std::vector<Constraint> near;

  // The indices of the outcomes that were used: those that are no outliers and violate no flag.
  std::vector<int> rows;
  // The centered values at those outcomes, scaled to length 1: of the objective, and of the
  // constraints with one column each.
  Eigen::VectorXd value_slope;
  Eigen::MatrixXd slopes;
};

}  // namespace natgrad
