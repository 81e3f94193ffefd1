// The matrix exponential and logarithm between skew matrices and rotations, for the manifolds that
// contain a rotation.
#pragma once

#include <Eigen/Core>

namespace natgrad {

// The number of coordinate planes, which is the dimension of SO(size).
inline int PlaneCount(int size) { return size * (size - 1) / 2; }

// Returns `columns` times the skew matrix that rotates coordinate plane number `plane` at unit
// speed. In three dimensions, the planes 0, 1 and 2 rotate about x, y and z.
Eigen::MatrixXd PlaneRotationTangent(const Eigen::MatrixXd& columns, int plane);

Eigen::MatrixXd RotationExp(const Eigen::MatrixXd& skew);

// The logarithm whose angles are at most pi. A half-turn has several, and always gets the same one.
Eigen::MatrixXd RotationLog(const Eigen::MatrixXd& rotation);

// The nearest rotation in the Frobenius norm, by the SVD as in the Kabsch algorithm.
Eigen::MatrixXd NearestRotation(const Eigen::MatrixXd& square);

}  // namespace natgrad
