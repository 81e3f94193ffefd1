// The shape of the region that an earlier study found good.
#pragma once

#include <Eigen/Core>

namespace natgrad {

inline constexpr int kMaxCorrelatedDimension = 100;

struct Shape {
  // The Mahalanobis length.
  double Length(const Eigen::VectorXd& step) const;

  Eigen::VectorXd scales;  // Of the coordinates. The greatest is 1.
  Eigen::MatrixXd factor;  // The Cholesky factor of their correlations; empty if there are none.
};

// `positions` has a column for each result, best first. Few give a sphere, 16 give scales, and four
// for each coordinate give correlations too.
Shape EstimateShape(const Eigen::MatrixXd& positions);

}  // namespace natgrad
