// A covariance matrix C that is changed by weighted outer products and used through its Cholesky
// factor A, with C = A A'. Products are gathered and added together, and A follows only on
// Refactor, so that the O(n^3) work can be shared among many updates.
#pragma once

#include <Eigen/Core>
#include <vector>

#include "core/support/archive.h"

namespace natgrad {

class LazyCovariance {
 public:
  // The identity.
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

  // The least share of a variable's variance that the variables before it leave unexplained, at
  // the last Refactor. It is 1 without correlations. Unlike the condition number, it does not
  // depend on the variables' scales, and neither does Cholesky.
  double least_pivot_share() const {
    return factor_.diagonal().cwiseQuotient(deviations_).cwiseAbs2().minCoeff();
  }

  void Transfer(Archive& archive);

 private:
  // Outer products whose weights have one sign.
  struct Products {
    void Transfer(Archive& archive) { archive(weights, columns); }

    std::vector<double> weights;  // Absolute values.
    std::vector<double> columns;
  };

  bool Factor();
  void Flush();
  void Flush(Products& products, double sign);

  // C = decay_ * matrix_ + added_ - removed_
  Eigen::MatrixXd matrix_;
  double decay_ = 1;
  Products added_;
  Products removed_;

  Eigen::MatrixXd factor_;
  Eigen::MatrixXd next_factor_;  // Scratch.
  Eigen::VectorXd deviations_;
  bool singular_ = false;
};

}  // namespace natgrad
