// Finds the minimum of a quadratic surrogate, subject to the bounds and the modelled constraints.
#pragma once

#include <Eigen/Core>
#include <optional>

#include "core/model/surrogate/quadratic_fit.h"

namespace natgrad {

struct OffsetLimits {
  int fixed = 0;  // How many of the first coordinates stay at zero.
  Eigen::VectorXd least;
  Eigen::VectorXd greatest;
  // How far below zero each output after the first must stay.
  Eigen::VectorXd margins;
  // The radius of the trust region, as a root mean square over the fit's whitened coordinates.
  double radius = 1;
};

// Returns the offset that minimizes the fit's first output within the limits, or nothing if none is
// found. The other outputs are constraints. The method is sequential quadratic programming (Nocedal
// and Wright, "Numerical Optimization", chapter 18).
std::optional<Eigen::VectorXd> OptimalOffset(const QuadraticFit& fit, const OffsetLimits& limits);

}  // namespace natgrad
