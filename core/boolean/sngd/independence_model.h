#pragma once

#include <span>
#include <vector>

#include "core/boolean/spin_coding.h"
#include "core/random.h"

namespace natgrad {

class Archive;

// The exponential family p(x) = exp(theta . x - psi(theta)) on spins, whose statistics T are the
// spins themselves.
class IndependenceModel {
 public:
  // Uniform. No spin's probability will come nearer than `margin` to 0 or 1.
  IndependenceModel(int size, double margin);

  // Cov(T, T)^-1 Cov(f, T) over samples with the given values of f, and weights that sum to 1.
  // Spins are independent, so only the diagonal of Cov(T, T) is estimated; `ridge` is added to it.
  // The gradient is zero for a spin that all samples share.
  static std::vector<double> NaturalGradient(std::span<const SpinVector> samples,
                                             std::span<const double> values,
                                             std::span<const double> weights, double ridge);

  // Adds `length` times `direction` to theta, as far as the margin allows.
  void Move(std::span<const double> direction, double length);

  // Of each spin being +1.
  const std::vector<double>& probabilities() const { return probabilities_; }

  SpinVector Sample(Random& random) const;
  SpinVector Mode() const;

  void Transfer(Archive& archive);

 private:
  double max_theta_;
  std::vector<double> theta_;
  std::vector<double> probabilities_;
};

}  // namespace natgrad
