// A normal distribution with independent coordinates: C is the identity, and the scales do it all.
#pragma once

#include <Eigen/Core>

#include "core/gaussian/gaussian.h"

namespace natgrad {

class IdentityCovariance {
 public:
  explicit IdentityCovariance(int dimension) : deviations_(Eigen::VectorXd::Ones(dimension)) {}

  static void Multiply(const Eigen::MatrixXd& whitened, Eigen::MatrixXd& steps) {
    steps = whitened;
  }
  static void Solve(const Eigen::Ref<Eigen::VectorXd>& /*vector*/) {}
  static bool singular() { return false; }
  const Eigen::VectorXd& deviations() const { return deviations_; }
  static void Transfer(Archive& /*archive*/) {}

 private:
  Eigen::VectorXd deviations_;
};

using SeparableGaussian = BasicGaussian<IdentityCovariance>;

}  // namespace natgrad
