#include "core/manifold/rotation_group.h"

#include <cmath>
#include <numbers>

#include "core/linear/decompositions.h"
#include "core/linear/kernels.h"
#include "core/manifold/matrices.h"

namespace natgrad {
namespace {

// The skew matrix that takes u to the cross product v x u.
Eigen::Matrix3d CrossMatrix(const Eigen::Vector3d& v) {
  Eigen::Matrix3d skew;
  skew << 0, -v[2], v[1], v[2], 0, -v[0], -v[1], v[0], 0;
  return skew;
}

// Rodrigues' formula.
Eigen::MatrixXd RotationExp3d(const Eigen::MatrixXd& skew) {
  const Eigen::Vector3d vector(skew(2, 1), skew(0, 2), skew(1, 0));
  const double angle = vector.norm();
  if (angle == 0) return Eigen::Matrix3d::Identity();
  const Eigen::Matrix3d axis = CrossMatrix(vector / angle);
  return Eigen::Matrix3d(Eigen::Matrix3d::Identity() + std::sin(angle) * axis +
                         (1 - std::cos(angle)) * axis * axis);
}

// The inverse of Rodrigues' formula. The skew part of `r` is the axis times the angle's sine.
Eigen::MatrixXd RotationLog3d(const Eigen::Matrix3d& r) {
  const Eigen::Vector3d sine_axis =
      0.5 * Eigen::Vector3d(r(2, 1) - r(1, 2), r(0, 2) - r(2, 0), r(1, 0) - r(0, 1));
  const double sine = sine_axis.norm();
  const double cosine = (r.trace() - 1) / 2;
  const double angle = std::atan2(sine, cosine);
  if (cosine > 0) return CrossMatrix(sine_axis * (sine > 0 ? angle / sine : 1));
  // Near a half-turn the sine vanishes. The axis is then read from the symmetric part, since this
  // matrix is (1 - cosine) * axis * axis'.
  const Eigen::Matrix3d along = 0.5 * (r + r.transpose()) - cosine * Eigen::Matrix3d::Identity();
  int clearest = 0;
  along.diagonal().maxCoeff(&clearest);
  const Eigen::Vector3d axis = along.col(clearest).normalized();
  return CrossMatrix(axis * (axis.dot(sine_axis) < 0 ? -angle : angle));
}

// The real Schur form of a rotation is block diagonal: a 2 x 2 rotation for each plane that turns,
// and otherwise 1 or -1. The entries -1 come in pairs, each of which is a half-turn.
Eigen::MatrixXd RotationLogBySchur(const Eigen::MatrixXd& rotation) {
  const int n = rotation.rows();
  const RealSchur schur(rotation);
  const Eigen::MatrixXd& blocks = schur.blocks;
  Eigen::MatrixXd angles = Eigen::MatrixXd::Zero(n, n);
  int unpaired = -1;
  for (int i = 0; i < n; ++i) {
    if (i + 1 < n && blocks(i + 1, i) != 0) {
      angles(i + 1, i) = std::atan2(blocks(i + 1, i) - blocks(i, i + 1), 2 * blocks(i, i));
      ++i;
    } else if (blocks(i, i) < 0) {
      if (unpaired >= 0) angles(i, unpaired) = std::numbers::pi;
      unpaired = unpaired >= 0 ? -1 : i;
    }
  }
  return 2 * SkewPart(Congruence(schur.vectors, angles));
}

}  // namespace

Eigen::MatrixXd PlaneRotationTangent(const Eigen::MatrixXd& columns, int plane) {
  int from = 0;
  int to = 1;
  if (columns.cols() == 3) {
    from = (plane + 1) % 3;
    to = (plane + 2) % 3;
  } else {
    // The planes are numbered (0, 1), (0, 2), (1, 2), (0, 3) and so on.
    for (from = plane; from >= to; ++to) from -= to;
  }
  Eigen::MatrixXd turn = Eigen::MatrixXd::Zero(columns.rows(), columns.cols());
  turn.col(from) = columns.col(to);
  turn.col(to) = -columns.col(from);
  return turn;
}

Eigen::MatrixXd RotationExp(const Eigen::MatrixXd& skew) {
  if (skew.rows() == 3) return RotationExp3d(skew);
  return GeodesicEnd(Eigen::MatrixXd::Identity(skew.rows(), skew.rows()), skew);
}

Eigen::MatrixXd RotationLog(const Eigen::MatrixXd& rotation) {
  return rotation.rows() == 3 ? RotationLog3d(rotation) : RotationLogBySchur(rotation);
}

Eigen::MatrixXd NearestRotation(const Eigen::MatrixXd& square) {
  Svd svd(square);
  if (!HasPositiveDeterminant(OuterProduct(svd.left, svd.right))) svd.left.rightCols(1) *= -1;
  return OuterProduct(svd.left, svd.right);
}

}  // namespace natgrad
