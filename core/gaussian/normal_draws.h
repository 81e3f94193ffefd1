// Standard normal vectors z and their images y, made in groups by one matrix product. The z of a
// group are orthogonal as far as the dimension allows, which explores better than independent ones
// and leaves the distribution of each unchanged.
#pragma once

#include <Eigen/Core>

#include "core/support/archive.h"
#include "core/support/random.h"

namespace natgrad {

class NormalDraws {
 public:
  struct Draw {
    const double* whitened;
    const double* step;
  };

  // Valid until the next call. A new group has up to `group` samples.
  template <typename Covariance>
  Draw Next(Random& random, int dimension, int group, const Covariance& covariance) {
    if (undrawn_ == 0) {
      DrawWhitened(random, dimension, group);
      covariance.Multiply(whitened_, steps_);
    }
    --undrawn_;
    return {&whitened_(0, undrawn_), &steps_(0, undrawn_)};
  }

  // For when the covariance has changed.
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
