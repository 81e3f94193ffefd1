#include "core/linear/kernels.h"

#include <cblas.h>
#include <lapacke.h>

#include <algorithm>
#include <cmath>

#include "core/linear/one_thread.h"

namespace natgrad {
namespace {

Eigen::MatrixXd GeneralProduct(CBLAS_TRANSPOSE form, const MatrixView& left,
                               const MatrixView& right) {
  PinToOneThread();
  Eigen::MatrixXd product =
      Eigen::MatrixXd::Zero(form == CblasTrans ? left.cols() : left.rows(), right.cols());
  if (product.size() == 0 || right.rows() == 0) return product;
  if (right.cols() == 1) {
    cblas_dgemv(CblasColMajor, form, left.rows(), left.cols(), 1.0, left.data(), left.outerStride(),
                right.data(), 1, 1.0, product.data(), 1);
  } else {
    cblas_dgemm(CblasColMajor, form, CblasNoTrans, product.rows(), product.cols(), right.rows(),
                1.0, left.data(), left.outerStride(), right.data(), right.outerStride(), 1.0,
                product.data(), product.rows());
  }
  return product;
}

}  // namespace

Eigen::MatrixXd Product(const MatrixView& left, const MatrixView& right) {
  return GeneralProduct(CblasNoTrans, left, right);
}

Eigen::MatrixXd TransposedProduct(const MatrixView& left, const MatrixView& right) {
  return GeneralProduct(CblasTrans, left, right);
}

void MultiplyByTriangle(const Eigen::MatrixXd& lower, Eigen::MatrixXd& columns) {
  PinToOneThread();
  const int n = lower.rows();
  cblas_dtrmm(CblasColMajor, CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, n, columns.cols(),
              1.0, lower.data(), n, columns.data(), n);
}

void SolveTriangle(const Eigen::MatrixXd& lower, Eigen::Ref<Eigen::VectorXd> vector) {
  PinToOneThread();
  const int n = lower.rows();
  cblas_dtrsv(CblasColMajor, CblasLower, CblasNoTrans, CblasNonUnit, n, lower.data(), n,
              vector.data(), 1);
}

void SolveTransposedTriangle(const Eigen::MatrixXd& lower, Eigen::Ref<Eigen::VectorXd> vector) {
  PinToOneThread();
  const int n = lower.rows();
  cblas_dtrsv(CblasColMajor, CblasLower, CblasTrans, CblasNonUnit, n, lower.data(), n,
              vector.data(), 1);
}

void AddOuterProducts(double decay, double sign, const Eigen::Ref<const Eigen::MatrixXd>& columns,
                      Eigen::MatrixXd& symmetric) {
  PinToOneThread();
  const int n = symmetric.rows();
  cblas_dsyrk(CblasColMajor, CblasLower, CblasNoTrans, n, columns.cols(), sign, columns.data(),
              columns.outerStride(), decay, symmetric.data(), n);
}

bool FactorInPlace(Eigen::MatrixXd& symmetric) {
  PinToOneThread();
  const int n = symmetric.rows();
  return LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', n, symmetric.data(), n) == 0 &&
         symmetric.diagonal().allFinite();
}

void SolveFactored(const Eigen::MatrixXd& factor, Eigen::MatrixXd& columns) {
  PinToOneThread();
  const int n = factor.rows();
  LAPACKE_dpotrs_work(LAPACK_COL_MAJOR, 'L', n, columns.cols(), factor.data(), n, columns.data(),
                      n);
}

bool InvertFactored(Eigen::MatrixXd& factor) {
  PinToOneThread();
  const int n = factor.rows();
  return LAPACKE_dpotri_work(LAPACK_COL_MAJOR, 'L', n, factor.data(), n) == 0;
}

bool InvertInPlace(Eigen::MatrixXd& symmetric) {
  if (!FactorInPlace(symmetric) || !InvertFactored(symmetric)) return false;
  Symmetrize(symmetric);
  return true;
}

void Symmetrize(Eigen::MatrixXd& matrix) {
  // Copies this many columns at a time, since walking a whole row of a large column-major matrix
  // would touch a new cache line for each element.
  constexpr int kTile = 32;
  const int n = matrix.rows();
  for (int first = 0; first < n; first += kTile) {
    for (int row = first; row < n; ++row) {
      for (int column = first; column < std::min(first + kTile, row); ++column) {
        matrix(column, row) = matrix(row, column);
      }
    }
  }
}

bool SolveSquare(Eigen::MatrixXd square, Eigen::VectorXd& vector) {
  PinToOneThread();
  const int n = square.rows();
  std::vector<lapack_int> pivots(n);
  return LAPACKE_dgesv_work(LAPACK_COL_MAJOR, n, 1, square.data(), n, pivots.data(), vector.data(),
                            n) == 0;
}

Eigen::VectorXd DiagonalizeInPlace(Eigen::MatrixXd& symmetric) {
  PinToOneThread();
  const int n = symmetric.rows();
  Eigen::VectorXd eigenvalues(n);
  if (LAPACKE_dsyevd(LAPACK_COL_MAJOR, 'V', 'L', n, symmetric.data(), n, eigenvalues.data()) != 0) {
    eigenvalues.setConstant(std::nan(""));
  }
  return eigenvalues;
}

std::vector<std::complex<double>> Eigenvalues(Eigen::MatrixXd square) {
  PinToOneThread();
  const int n = square.rows();
  std::vector<double> real(n);
  std::vector<double> imaginary(n);
  LAPACKE_dgeev(LAPACK_COL_MAJOR, 'N', 'N', n, square.data(), n, real.data(), imaginary.data(),
                nullptr, 1, nullptr, 1);
  std::vector<std::complex<double>> eigenvalues(n);
  for (int i = 0; i < n; ++i) eigenvalues[i] = {real[i], imaginary[i]};
  return eigenvalues;
}

std::vector<double> SingularValues(Eigen::MatrixXd matrix) {
  PinToOneThread();
  std::vector<double> values(std::min(matrix.rows(), matrix.cols()));
  LAPACKE_dgesdd(LAPACK_COL_MAJOR, 'N', matrix.rows(), matrix.cols(), matrix.data(), matrix.rows(),
                 values.data(), nullptr, 1, nullptr, 1);
  return values;
}

}  // namespace natgrad
