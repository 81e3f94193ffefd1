// Small formulas that several manifolds need.
#pragma once

#include <Eigen/Core>

namespace natgrad {

// Scaled down, if need be, so that no entry exceeds `limit` in magnitude.
Eigen::MatrixXd CutShort(Eigen::MatrixXd matrix, double limit);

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

// start * cos(T) + velocity * sin(T) / T, where T^2 = velocity' * velocity. This is the geodesic of
// subspaces, and from the identity it is the exponential of a skew matrix.
Eigen::MatrixXd Swing(const Eigen::MatrixXd& start, const Eigen::MatrixXd& velocity);

}  // namespace natgrad
