// Generates the standard normal vectors z of a Gaussian and their steps y = A z, a group at a time
// so that one matrix product serves many samples.
//
// The z of a group are made orthogonal, n at a time, and keep their lengths. Each is still standard
// normal, but together they cover more directions than independent vectors do. This is the
// orthogonal sampling of Wang, Emmerich and Baeck, "Mirrored Orthogonal Sampling with Pairwise
// Selection in Evolution Strategies" (2014), without the mirroring.
#pragma once

#include <Eigen/Core>

#include "core/support/archive.h"
#include "core/support/random.h"

namespace natgrad {

class NormalDraws {
 public:
  // Pointers to the n elements of z and of y.
  struct Draw {
    const double* whitened;
    const double* step;
  };

  // Returns the next pair, valid until the next call. If none is left, it first generates a new
  // group of up to `group` pairs.
  template <typename Covariance>
  Draw Next(Random& random, int dimension, int group, const Covariance& covariance) {
    if (undrawn_ == 0) {
      DrawWhitened(random, dimension, group);
      covariance.Multiply(whitened_, steps_);
    }
    --undrawn_;
    return {&whitened_(0, undrawn_), &steps_(0, undrawn_)};
  }

  // Drops the rest of the group. Call it when the covariance has changed.
  void Discard() { undrawn_ = 0; }

  void Transfer(Archive& archive);

 private:
  void DrawWhitened(Random& random, int dimension, int group);

  // The first `undrawn_` columns are yet to be handed out.
  Eigen::MatrixXd whitened_;
  Eigen::MatrixXd steps_;
  int undrawn_ = 0;
};

}  // namespace natgrad
