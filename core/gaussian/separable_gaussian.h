// A normal distribution with independent coordinates, for sep-cma-es and snes. C stays the
// identity, and only the step size and the scales are adapted.
#pragma once

#include <Eigen/Core>

#include "core/gaussian/gaussian.h"

namespace natgrad {

// The Covariance of a BasicGaussian with C = I.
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
