// The update rules of xNES and SNES (nes.h). With rank-based utilities u_i, the natural gradient
// for the covariance is G = sum u_i (z_i z_i' - I), and one generation does
//
//   mean <- mean + sum u_i (x_i - mean),   A <- A exp(rate G / 2)
//
// SNES keeps only the diagonal of G.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/gaussian/gaussian.h"
#include "core/gaussian/selection.h"
#include "core/gaussian/separable_gaussian.h"

namespace natgrad {

// An update rule for ComposedStrategy. The type of the distribution selects xNES or SNES.
class NesUpdate {
 public:
  // Without a `rate`, the published default is used, scaled for the size of each generation.
  NesUpdate(int dimension, std::optional<double> rate) : dimension_(dimension), rate_(rate) {}

  // Performs one update. `ranked` is sorted best first and its outcomes do not all tie.
  void Apply(std::span<ScoredSample> ranked, Gaussian& gaussian);
  void Apply(std::span<ScoredSample> ranked, SeparableGaussian& gaussian);

  const Selection& selection() const { return selection_; }

  // The rule has no memory of earlier generations, so it saves nothing.
  static void Transfer(Archive& /*archive*/) {}

 private:
  // Computes `utilities_`, and moves the mean.
  template <typename Normal>
  void MoveMean(std::span<ScoredSample> ranked, Normal& gaussian);

  double Rate(double published) const;

  int dimension_;
  std::optional<double> rate_;

  // These two are derived from the current generation.
  Selection selection_;
  std::vector<double> utilities_;
};

}  // namespace natgrad
