// Estimates the Jacobian of a vector function at the origin from scattered values, and how far the
// estimate may be off.
#pragma once

#include <Eigen/Core>
#include <optional>
#include <vector>

namespace natgrad {

// A function near the origin: value + jacobian * offset.
struct Linearization {
  Eigen::VectorXd value;
  Eigen::MatrixXd jacobian;
};

struct Slopes {
  Linearization estimate;
  // Random errors of the estimate's Jacobian, of the sizes and directions that the data allow.
  std::vector<Eigen::MatrixXd> errors;
  // The typical length of the part of a vector of values that is rounding or noise.
  double roughness = 0;
};

// Each row of the two matrices is one point. Unset if the points are too few, or lie in a plane.
std::optional<Slopes> EstimateSlopes(const Eigen::MatrixXd& offsets, const Eigen::MatrixXd& values);

}  // namespace natgrad
