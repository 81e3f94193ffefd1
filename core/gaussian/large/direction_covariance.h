// The covariance of LM-MA-ES (large_scale.h), which takes O(n log n) memory. Its factor is a
// product of stretches along m direction vectors M_j, as in the paper's Algorithm 1, where c_j is
// c_d,j:
//
//   A = F_m ... F_1,   F_j = (1 - c_j) I + c_j M_j M_j',   c_j = 1 / (1.5^(j - 1) n)
//
// The paper applies the factors one by one. Here they are multiplied out to A = a I + M K M', with
// an m x m matrix K. That form gives a whole group of samples by matrix products, and the exact
// standard deviation of each coordinate.
#pragma once

#include <Eigen/Core>

#include "core/support/archive.h"

namespace natgrad {

class DirectionCovariance {
 public:
  // Starts as the identity, with the paper's m = 4 + floor(3 ln n) directions, all of length zero.
  explicit DirectionCovariance(int dimension);

  // The matrix M, with one direction in each column. Call Refactor after changing it.
  Eigen::MatrixXd& directions() { return directions_; }
  // Recomputes a, K and the deviations. As in the paper, generation t uses only the first t
  // directions, so each call brings one more into use.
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
  // c_j, with directions counted from 0.
  double Rate(int direction) const;
  // The columns of M that are in use.
  auto used() const { return directions_.leftCols(mixing_.rows()); }

  Eigen::MatrixXd directions_;
  double isotropic_ = 1;    // a
  Eigen::MatrixXd mixing_;  // K, of the directions in use.
  Eigen::VectorXd deviations_;
};

}  // namespace natgrad
