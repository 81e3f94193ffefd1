// Estimates the shape of a covariance matrix from the good points of an earlier study, for a warm
// start (imports.h).
#pragma once

#include <Eigen/Core>

namespace natgrad {

// Above this dimension only scales are estimated, which bounds the time and the imports kept.
inline constexpr int kMaxCorrelatedDimension = 100;

// A covariance matrix up to a common factor, as scales and correlations.
struct Shape {
  // The Mahalanobis length of `step` under this shape.
  double Length(const Eigen::VectorXd& step) const;

  Eigen::VectorXd scales;  // Of the coordinates. The greatest is 1.
  Eigen::MatrixXd factor;  // The Cholesky factor of their correlations; empty if there are none.
};

// `positions` has a column for each result, best first. With fewer than 16 results the shape is a
// sphere. From 16 it has scales, and from four results for each coordinate also correlations.
Shape EstimateShape(const Eigen::MatrixXd& positions);

}  // namespace natgrad
