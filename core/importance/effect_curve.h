// Finds a variable's own effect from the changes of the metric when that variable alone is drawn
// again. The curve g is the piecewise linear function that minimizes the sum of
//
//   (change - (g(new value) - g(old value)))^2,
//
// plus a penalty on roughness, without which the interactions would leave sampling noise in it.
//
// For independent variables, g is the metric's mean over the others, up to a constant. Under rules
// that mean would also show the effects of the variables that this one is tied to, and g does not.
#pragma once

#include <Eigen/Core>
#include <span>
#include <vector>

#include "core/space/variable.h"

namespace natgrad::importance {

struct EffectCurve {
  std::vector<double> heights;  // At the knots. The curve's mean over the old values is zero.
  double variance = 0;          // Half the mean square of the changes that the curve explains.
};

// `knots` rise. The other lists have an entry for each draw.
EffectCurve FitEffectCurve(const Variable& variable, std::span<const double> knots,
                           std::span<const double> old_values, std::span<const double> new_values,
                           const Eigen::ArrayXd& changes);

}  // namespace natgrad::importance
