#include "core/gaussian/lazy_covariance.h"

#include <cmath>
#include <utility>

#include "core/linear/kernels.h"
#include "core/linear/short_vectors.h"

namespace natgrad {
namespace {

// The queue is flushed at this length, which is enough for BLAS's dsyrk to run at full speed.
constexpr int kMaxGatheredProducts = 256;

// Up to this dimension the scratch matrix is kept between factorizations, since allocating it would
// be a noticeable part of their cost. A larger one is freed to save memory.
constexpr int kMaxKeptScratch = 500;

// C counts as singular if a squared pivot is below this share of its diagonal element. At a few
// times the machine epsilon, the pivot is only rounding error.
constexpr double kMinPivotShare = 1e-15;

}  // namespace

LazyCovariance::LazyCovariance(int dimension)
    : matrix_(Eigen::MatrixXd::Identity(dimension, dimension)),
      factor_(matrix_),
      deviations_(Eigen::VectorXd::Ones(dimension)) {}

void LazyCovariance::Decay(double factor) {
  decay_ *= factor;
  for (double& weight : added_.weights) weight *= factor;
  for (double& weight : removed_.weights) weight *= factor;
}

void LazyCovariance::Add(double weight, const Eigen::Ref<const Eigen::VectorXd>& vector) {
  if (weight == 0) return;
  Products& products = weight > 0 ? added_ : removed_;
  products.weights.push_back(std::abs(weight));
  products.columns.insert(products.columns.end(), vector.data(), vector.data() + vector.size());
  if (products.weights.size() == kMaxGatheredProducts) Flush();
}

void LazyCovariance::Refactor() {
  Flush();
  singular_ = !Factor() || (next_factor_.diagonal().array().square() <
                            kMinPivotShare * matrix_.diagonal().array())
                               .any();
  if (!singular_) {
    factor_.swap(next_factor_);
    deviations_ = matrix_.diagonal().cwiseSqrt();
  }
  if (matrix_.rows() > kMaxKeptScratch) next_factor_.resize(0, 0);
}

bool LazyCovariance::Factor() {
  if (IsShortColumn(matrix_.rows())) return FactorShort(matrix_, next_factor_);
  if (next_factor_.size() == 0) next_factor_.setZero(matrix_.rows(), matrix_.rows());
  next_factor_.triangularView<Eigen::Lower>() = matrix_;
  return FactorInPlace(next_factor_);
}

void LazyCovariance::Multiply(const Eigen::MatrixXd& whitened, Eigen::MatrixXd& steps) const {
  if (IsShortColumn(factor_.rows())) return ShortProduct(factor_, whitened, steps);
  steps = whitened;
  MultiplyByTriangle(factor_, steps);
}

void LazyCovariance::Solve(const Eigen::Ref<Eigen::VectorXd>& vector) const {
  SolveTriangle(factor_, vector);
}

void LazyCovariance::Flush() {
  Flush(added_, +1);
  Flush(removed_, -1);
}

void LazyCovariance::Flush(Products& products, double sign) {
  Eigen::Map<Eigen::MatrixXd> columns(products.columns.data(), matrix_.rows(),
                                      products.weights.size());
  if (IsShortColumn(matrix_.rows())) {
    AddShortOuterProducts(std::exchange(decay_, 1), sign, products.weights.data(), columns,
                          matrix_);
  } else {
    for (int i = 0; i < columns.cols(); ++i) columns.col(i) *= std::sqrt(products.weights[i]);
    AddOuterProducts(std::exchange(decay_, 1), sign, columns, matrix_);
  }
  products.weights.clear();
  products.columns.clear();
}

void LazyCovariance::Transfer(Archive& archive) {
  const Eigen::Index n = deviations_.size();
  archive(matrix_, decay_, added_, removed_, factor_, deviations_, singular_);
  if (deviations_.size() != n) archive.Reject();
}

}  // namespace natgrad
