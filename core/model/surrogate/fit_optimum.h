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
  // In whitened coordinates, as a root mean square.
  double radius = 1;
};

// The offset that minimizes the fit's first output within the limits, by sequential quadratic
// programming. Nothing if none is found.
std::optional<Eigen::VectorXd> OptimalOffset(const QuadraticFit& fit, const OffsetLimits& limits);

}  // namespace natgrad
