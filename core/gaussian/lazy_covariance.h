// A full covariance matrix C, which is updated by weighted outer products and used through its
// Cholesky factor A, with C = A A'. It is lazy in two ways: outer products are queued and added in
// one matrix product, and A is recomputed only by Refactor, so that many updates share that O(n^3)
// work.
#pragma once

#include <Eigen/Core>
#include <vector>

#include "core/support/archive.h"

namespace natgrad {

class LazyCovariance {
 public:
  // Starts as the identity.
  explicit LazyCovariance(int dimension);

  // C <- factor * C
  void Decay(double factor);

  // C <- C + weight * vector * vector'. The weight may be negative.
  void Add(double weight, const Eigen::Ref<const Eigen::VectorXd>& vector);

  // Brings A up to date. If C is singular to working precision, A stays as it was.
  void Refactor();

  // Whether Refactor has found C singular.
  bool singular() const { return singular_; }

  // steps <- A whitened
  void Multiply(const Eigen::MatrixXd& whitened, Eigen::MatrixXd& steps) const;

  // vector <- inverse(A) vector
  void Solve(const Eigen::Ref<Eigen::VectorXd>& vector) const;

  // A, with zeros above the diagonal.
  const Eigen::MatrixXd& factor() const { return factor_; }

  // The square roots of the diagonal of A A'.
  const Eigen::VectorXd& deviations() const { return deviations_; }

  // A measure of correlation: the least share of any variable's variance that the variables before
  // it leave unexplained, as of the last Refactor. It is 1 without correlations, and near 0 if C is
  // almost singular. Unlike the condition number, it does not depend on the variables' scales.
  double least_pivot_share() const {
    return factor_.diagonal().cwiseQuotient(deviations_).cwiseAbs2().minCoeff();
  }

  void Transfer(Archive& archive);

 private:
  // Queued outer products whose weights all have the same sign.
  struct Products {
    void Transfer(Archive& archive) { archive(weights, columns); }

    std::vector<double> weights;  // Absolute values.
    std::vector<double> columns;  // The vectors, one after another.
  };

  // Factors `matrix_` into `next_factor_`. Returns false if it is not positive definite.
  bool Factor();
  // Applies the pending decay and the queued products to `matrix_`.
  void Flush();
  void Flush(Products& products, double sign);

  // C = decay_ * matrix_ + added_ - removed_
  Eigen::MatrixXd matrix_;
  double decay_ = 1;
  Products added_;
  Products removed_;

  Eigen::MatrixXd factor_;
  // Scratch space, so that a failed factorization leaves `factor_` intact.
  Eigen::MatrixXd next_factor_;
  Eigen::VectorXd deviations_;
  bool singular_ = false;
};

}  // namespace natgrad
