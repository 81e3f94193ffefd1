// Matrix formulas that several manifolds share. A prime (') means the transpose.
#pragma once

#include <Eigen/Core>

namespace natgrad {

// Returns `matrix`, scaled down if necessary so that no entry exceeds `limit` in magnitude.
Eigen::MatrixXd LimitMagnitude(Eigen::MatrixXd matrix, double limit);

// (square + square') / 2, and (square - square') / 2.
Eigen::MatrixXd SymmetricPart(const Eigen::MatrixXd& square);
Eigen::MatrixXd SkewPart(const Eigen::MatrixXd& square);

// left * right'
Eigen::MatrixXd OuterProduct(const Eigen::MatrixXd& left, const Eigen::MatrixXd& right);

// left * diagonal(weights) * right'
Eigen::MatrixXd OuterProduct(Eigen::MatrixXd left, const Eigen::VectorXd& weights,
                             const Eigen::MatrixXd& right);

// outer * inner * outer'
Eigen::MatrixXd Congruence(const Eigen::MatrixXd& outer, const Eigen::MatrixXd& inner);

// The part of `matrix` that is orthogonal to the orthonormal columns of `basis`.
Eigen::MatrixXd PartOutside(const Eigen::MatrixXd& basis, const Eigen::MatrixXd& matrix);

bool HasOrthonormalColumns(const Eigen::MatrixXd& matrix, double tolerance);

// start * cos(T) + velocity * sin(T) / T, where T is the square root of velocity' * velocity. This
// is the end of a geodesic on the Grassmann manifold (Edelman, Arias and Smith, 1998). If `start`
// is the identity and `velocity` is skew, it is also the matrix exponential of `velocity`.
Eigen::MatrixXd GeodesicEnd(const Eigen::MatrixXd& start, const Eigen::MatrixXd& velocity);

}  // namespace natgrad
