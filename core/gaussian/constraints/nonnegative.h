#pragma once

#include <Eigen/Core>

namespace natgrad {

// The x >= 0 that minimizes x' hessian x / 2 - pull' x, by Lawson and Hanson's active sets.
// `hessian` is positive definite. `start` is not negative, and saves time if its zeros are right.
Eigen::VectorXd MinimizeNonNegative(const Eigen::MatrixXd& hessian, const Eigen::VectorXd& pull,
                                    Eigen::VectorXd start);

}  // namespace natgrad
