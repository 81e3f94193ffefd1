// A member p(x) = exp(theta(x) - psi) of an exponential family on spins. The monomials of the
// polynomial theta are the sufficient statistics, and its coefficients the natural parameters.
#pragma once

#include <span>
#include <vector>

#include "core/boolean/polynomial.h"
#include "core/support/paced_job.h"
#include "core/support/random.h"

namespace natgrad {

class SpinModel {
 public:
  virtual ~SpinModel() = default;

  // Draws a point. If that takes a Markov chain, the chain starts from a member of `pool`, unless
  // the pool is empty.
  virtual SpinVector Sample(std::span<const SpinVector> pool, Random& random) = 0;

  // The most likely point that can be found quickly.
  virtual SpinVector Mode(Random& random, WorkMeter& meter) = 0;

  // The variance of a weighted sum of statistics. That is the squared length of `direction` in the
  // Fisher metric, so adding it to theta moves the distribution by a KL divergence of about half
  // the variance.
  virtual double Variance(const Polynomial& direction, std::span<const SpinVector> pool,
                          Random& random, WorkMeter& meter) = 0;

  // E[x_i] for each spin, or empty where that is intractable.
  virtual std::vector<double> Means() const = 0;
};

}  // namespace natgrad
