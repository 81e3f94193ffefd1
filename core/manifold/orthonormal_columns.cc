#include "core/manifold/orthonormal_columns.h"

#include <cmath>
#include <numbers>

#include "core/linear/kernels.h"
#include "core/manifold/matrices.h"

namespace natgrad {

Eigen::MatrixXd OrthonormalColumns::SpanFrame(const Matrix& point) const {
  const Matrix outside = OrthogonalComplement(point);
  Matrix frame = Matrix::Zero(size(), outside.cols() * columns());
  for (int i = 0; i < frame.cols(); ++i) {
    for (int row = 0; row < rows(); ++row)
      frame(row * columns() + i % columns(), i) = outside(row, i / columns());
  }
  return frame;
}

Eigen::MatrixXd OrthonormalColumns::SpanStep(const Matrix& from, const Matrix& to,
                                             const Svd& cosines) {
  if (from.rows() == from.cols()) return Matrix::Zero(from.rows(), from.cols());
  // Projected twice, because near a half-turn the first projection leaves mostly rounding error.
  Matrix across = PartOutside(from, PartOutside(from, Product(to, cosines.right)));
  for (int i = 0; i < across.cols(); ++i) {
    const double sine = across.col(i).norm();
    // At a half-turn, up to rounding, every direction is equally short, so a fixed one is taken.
    constexpr double kHalfTurnSine = 1e-14;
    if (cosines.values[i] < 0 && sine < kHalfTurnSine) {
      across.col(i) = std::numbers::pi * OrthogonalComplement(from).col(0);
    } else if (sine > 0) {
      across.col(i) *= std::atan2(sine, cosines.values[i]) / sine;
    }
  }
  return OuterProduct(across, cosines.left);
}

bool OrthonormalColumns::IsPoint(const Matrix& matrix) const {
  return HasOrthonormalColumns(matrix, kRounding);
}

Eigen::MatrixXd OrthonormalColumns::NearestPoint(const Matrix& matrix) const {
  return PolarFactor(matrix);
}

}  // namespace natgrad
