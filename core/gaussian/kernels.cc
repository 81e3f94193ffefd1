#include "core/gaussian/kernels.h"

#include <cblas.h>
#include <lapacke.h>

#include <algorithm>
#include <mutex>

namespace natgrad {
namespace {

void PinToOneThread() {
  static std::once_flag pinned;
  std::call_once(pinned, openblas_set_num_threads, 1);
}

}  // namespace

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

std::vector<double> SingularValues(Eigen::MatrixXd matrix) {
  PinToOneThread();
  std::vector<double> values(std::min(matrix.rows(), matrix.cols()));
  LAPACKE_dgesdd(LAPACK_COL_MAJOR, 'N', matrix.rows(), matrix.cols(), matrix.data(), matrix.rows(),
                 values.data(), nullptr, 1, nullptr, 1);
  return values;
}

}  // namespace natgrad
