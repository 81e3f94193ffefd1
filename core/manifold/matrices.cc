#include "core/manifold/matrices.h"

#include <algorithm>
#include <cmath>

#include "core/linear/kernels.h"

namespace natgrad {

Eigen::MatrixXd LimitMagnitude(Eigen::MatrixXd matrix, double limit) {
  const double largest = matrix.cwiseAbs().maxCoeff();
  if (largest > limit) matrix *= limit / largest;
  return matrix;
}

Eigen::MatrixXd SymmetricPart(const Eigen::MatrixXd& square) {
  return 0.5 * (square + square.transpose());
}

Eigen::MatrixXd SkewPart(const Eigen::MatrixXd& square) {
  return 0.5 * (square - square.transpose());
}

Eigen::MatrixXd OuterProduct(const Eigen::MatrixXd& left, const Eigen::MatrixXd& right) {
  return Product(left, Eigen::MatrixXd(right.transpose()));
}

Eigen::MatrixXd OuterProduct(Eigen::MatrixXd left, const Eigen::VectorXd& weights,
                             const Eigen::MatrixXd& right) {
  for (int i = 0; i < left.cols(); ++i) left.col(i) *= weights[i];
  return OuterProduct(left, right);
}

Eigen::MatrixXd Congruence(const Eigen::MatrixXd& outer, const Eigen::MatrixXd& inner) {
  return OuterProduct(Product(outer, inner), outer);
}

Eigen::MatrixXd PartOutside(const Eigen::MatrixXd& basis, const Eigen::MatrixXd& matrix) {
  return matrix - Product(basis, TransposedProduct(basis, matrix));
}

bool HasOrthonormalColumns(const Eigen::MatrixXd& matrix, double tolerance) {
  Eigen::MatrixXd excess = TransposedProduct(matrix, matrix);
  excess.diagonal().array() -= 1;
  return (excess.array().abs() <= tolerance).all();
}

Eigen::MatrixXd GeodesicEnd(const Eigen::MatrixXd& start, const Eigen::MatrixXd& velocity) {
  // The angles come from the eigenvalues of velocity' * velocity. With larger entries than this,
  // rounding errors in the large squares would swamp the small ones.
  constexpr double kLargestAngle = 100;
  const Eigen::MatrixXd step = LimitMagnitude(velocity, kLargestAngle);
  Eigen::MatrixXd axes = TransposedProduct(step, step);
  const Eigen::VectorXd squares = DiagonalizeInPlace(axes);
  Eigen::MatrixXd change = Product(start, axes);
  const Eigen::MatrixXd along = Product(step, axes);
  for (int i = 0; i < squares.size(); ++i) {
    const double angle = std::sqrt(std::max(squares[i], 0.0));
    const double sinc = angle > 0 ? std::sin(angle) / angle : 1;
    change.col(i) = (std::cos(angle) - 1) * change.col(i) + sinc * along.col(i);
  }
  return start + OuterProduct(change, axes);
}

}  // namespace natgrad
