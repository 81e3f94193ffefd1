// The covariance of LM-MA-ES. Its factor stretches along m directions M_j, one after another:
//
//   A = F_m ... F_1,   F_j = (1 - c_j) I + c_j M_j M_j',   c_j = 1 / (1.5^(j - 1) n)
//
// Multiplied out it is A = a I + M K M' with a small matrix K, which gives a group of samples by
// two matrix products, and the exact standard deviation of each coordinate.
#pragma once

#include <Eigen/Core>

#include "core/support/archive.h"

namespace natgrad {

class DirectionCovariance {
 public:
  // The identity, with m = 4 + floor(3 ln n) directions of length zero.
  explicit DirectionCovariance(int dimension);

  // M. Changes count from the next Refactor, which also puts one more direction to use.
  Eigen::MatrixXd& directions() { return directions_; }
  void Refactor();

  // steps <- A whitened
  void Multiply(const Eigen::MatrixXd& whitened, Eigen::MatrixXd& steps) const;

  // vector <- inverse(A) vector
  void Solve(Eigen::Ref<Eigen::VectorXd> vector) const;

  bool singular() const { return !deviations_.allFinite(); }

  // The square roots of the diagonal of A A'.
  const Eigen::VectorXd& deviations() const { return deviations_; }

  void Transfer(Archive& archive);

 private:
  double Rate(int direction) const;
  auto used() const { return directions_.leftCols(mixing_.rows()); }

  Eigen::MatrixXd directions_;
  double isotropic_ = 1;    // a
  Eigen::MatrixXd mixing_;  // K, of the directions in use.
  Eigen::VectorXd deviations_;
};

}  // namespace natgrad
