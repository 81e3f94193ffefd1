// One generation of xNES or SNES. With utilities u_i and G = sum u_i (z_i z_i' - I),
//
//   mean <- mean + sum u_i (x_i - mean),   A <- A exp(rate G / 2)
//
// SNES keeps the diagonal of G alone.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/gaussian/gaussian.h"
#include "core/gaussian/selection.h"
#include "core/gaussian/separable_gaussian.h"

namespace natgrad {

class NesUpdate {
 public:
  // Without a rate it takes the published one, and more for a population above the usual.
  NesUpdate(int dimension, std::optional<double> rate) : dimension_(dimension), rate_(rate) {}

  // `ranked` is not flat.
  void Apply(std::span<ScoredSample> ranked, Gaussian& gaussian);
  void Apply(std::span<ScoredSample> ranked, SeparableGaussian& gaussian);

  const Selection& selection() const { return selection_; }

  // The distribution is all the state there is.
  static void Transfer(Archive& /*archive*/) {}

 private:
  // Sets the utilities too.
  template <typename Normal>
  void MoveMean(std::span<ScoredSample> ranked, Normal& gaussian);

  double Rate(double published) const;

  int dimension_;
  std::optional<double> rate_;

  // Of the generation being applied.
  Selection selection_;
  std::vector<double> utilities_;
};

}  // namespace natgrad
