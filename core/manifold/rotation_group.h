// Rotation matrices and their logarithms, the skew matrices.
#pragma once

#include <Eigen/Core>

namespace natgrad {

inline int PlaneCount(int size) { return size * (size - 1) / 2; }

// `columns` times the skew matrix that turns one coordinate plane at unit speed. In three
// dimensions, the planes are those around x, y and z.
Eigen::MatrixXd TurnInPlane(const Eigen::MatrixXd& columns, int plane);

Eigen::MatrixXd RotationExp(const Eigen::MatrixXd& skew);

// With angles up to pi. A half-turn gets one of its logarithms, and always the same.
Eigen::MatrixXd RotationLog(const Eigen::MatrixXd& rotation);

Eigen::MatrixXd NearestRotation(const Eigen::MatrixXd& square);

}  // namespace natgrad
