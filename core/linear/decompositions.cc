#include "core/linear/decompositions.h"

#include <lapacke.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "core/linear/kernels.h"
#include "core/linear/one_thread.h"

namespace natgrad {

Svd::Svd(Eigen::MatrixXd matrix) {
  PinToOneThread();
  const int rows = matrix.rows();
  const int columns = matrix.cols();
  const int count = std::min(rows, columns);
  left.setZero(rows, count);
  values.setZero(count);
  Eigen::MatrixXd transposed = Eigen::MatrixXd::Zero(count, columns);
  // dgesdd (divide and conquer) is faster on large matrices, but on rare ones it does not converge.
  // dgesvd (QR iteration) then takes over.
  Eigen::MatrixXd copy = matrix;
  if (LAPACKE_dgesdd(LAPACK_COL_MAJOR, 'S', rows, columns, copy.data(), rows, values.data(),
                     left.data(), rows, transposed.data(), count) != 0) {
    std::vector<double> unconverged(count);
    LAPACKE_dgesvd(LAPACK_COL_MAJOR, 'S', 'S', rows, columns, matrix.data(), rows, values.data(),
                   left.data(), rows, transposed.data(), count, unconverged.data());
  }
  right = transposed.transpose();
}

RealSchur::RealSchur(Eigen::MatrixXd square) : blocks(std::move(square)) {
  PinToOneThread();
  const int n = blocks.rows();
  vectors.setZero(n, n);
  std::vector<double> real(n);
  std::vector<double> imaginary(n);
  lapack_int selected = 0;
  LAPACKE_dgees(LAPACK_COL_MAJOR, 'V', 'N', nullptr, n, blocks.data(), n, &selected, real.data(),
                imaginary.data(), vectors.data(), n);
}

Eigen::MatrixXd OrthogonalComplement(const Eigen::MatrixXd& columns) {
  PinToOneThread();
  const int n = columns.rows();
  const int given = columns.cols();
  Eigen::MatrixXd basis = Eigen::MatrixXd::Zero(n, n);
  basis.leftCols(given) = columns;
  std::vector<double> reflectors(given);
  LAPACKE_dgeqrf(LAPACK_COL_MAJOR, n, given, basis.data(), n, reflectors.data());
  LAPACKE_dorgqr(LAPACK_COL_MAJOR, n, n, given, basis.data(), n, reflectors.data());
  return basis.rightCols(n - given);
}

Eigen::MatrixXd PolarFactor(Eigen::MatrixXd matrix) {
  constexpr double kGreatestIteratedError = 0.1;
  constexpr double kLastStepError = 1e-8;
  // The Newton-Schulz iteration X <- X - X (X'X - I) / 2 squares the error at a fraction of an
  // SVD's cost. It is used when the error is small enough to need only a few steps. A step from an
  // error below the square root of the machine epsilon is the last.
  while (true) {
    Eigen::MatrixXd excess = TransposedProduct(matrix, matrix);
    excess.diagonal().array() -= 1;
    const double error = excess.norm();
    if (!(error < kGreatestIteratedError)) break;
    matrix -= 0.5 * Product(matrix, excess);
    if (error < kLastStepError) return matrix;
  }
  const Svd svd(std::move(matrix));
  return Product(svd.left, svd.right.transpose());
}

bool HasPositiveDeterminant(Eigen::MatrixXd square) {
  PinToOneThread();
  const int n = square.rows();
  std::vector<lapack_int> pivots(n);
  if (LAPACKE_dgetrf_work(LAPACK_COL_MAJOR, n, n, square.data(), n, pivots.data()) != 0) {
    return false;
  }
  // In the LU decomposition, each negative pivot and each exchange of rows flips the sign.
  bool positive = true;
  for (int i = 0; i < n; ++i) {
    if ((square(i, i) < 0) != (pivots[i] != i + 1)) positive = !positive;
  }
  return positive;
}

Eigen::MatrixXd InverseOfTriangle(Eigen::MatrixXd lower) {
  PinToOneThread();
  const int n = lower.rows();
  LAPACKE_dtrtri_work(LAPACK_COL_MAJOR, 'L', 'N', n, lower.data(), n);
  return lower;
}

}  // namespace natgrad
