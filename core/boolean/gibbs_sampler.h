// The Gibbs sampler of Geman and Geman (1984): a Markov chain on spins for p(x) ~ exp(g(x) / T),
// where g is a polynomial. Each step redraws one spin given the rest:
//
//   P(x_i = +1 | rest) = 1 / (1 + exp(-2 h_i / T)),   h_i = dg / dx_i
//
// The local fields h are kept up to date, so a spin that stays costs O(1), and one that flips costs
// the size of its terms. If g is linear, one sweep is an exact sample.
#pragma once

#include <span>
#include <vector>

#include "core/boolean/cooling.h"
#include "core/boolean/polynomial.h"
#include "core/support/random.h"

namespace natgrad {

SpinVector UniformSpins(int size, Random& random);

class GibbsSampler {
 public:
  // The monomials of `exponent` hold spins below `size`. The chain starts with every spin up.
  GibbsSampler(const Polynomial& exponent, int size);

  const SpinVector& state() const { return state_; }
  void set_state(SpinVector state);

  // g at the current state.
  double value() const { return value_; }

  // Redraws each spin in turn.
  void Sweep(double temperature, Random& random);

  // Runs a chain of `sweeps` and returns its last state. The chain starts from a random member of
  // `pool`, or from a uniform point if the pool is empty. The last sweep is at the last
  // temperature.
  SpinVector Sample(const Cooling& cooling, int sweeps, std::span<const SpinVector> pool,
                    Random& random);

  // Simulated annealing: runs a chain from the current state, returns to the best state after any
  // sweep, and then flips spins while that raises g.
  void Maximize(const Cooling& cooling, int sweeps, Random& random);

  // The root mean square of the local fields at a uniform point.
  double typical_field() const { return typical_field_; }

  // A rough estimate of how long a sweep takes, in nanoseconds. It paces background work without
  // reading a clock.
  double sweep_cost() const { return 12.0 * state_.size() + 1.5 * members_.size(); }

 private:
  void Flip(int spin);
  void Climb();

  // Term t holds the spins members_[first_member_[t] .. first_member_[t + 1]).
  std::vector<int> members_;
  std::vector<int> first_member_;
  std::vector<double> coefficients_;
  std::vector<std::vector<int>> terms_of_;  // For each spin, the terms that hold it.
  double typical_field_ = 0;

  SpinVector state_;
  std::vector<double> term_values_;
  std::vector<double> alignments_;  // x_i h_i: flipping spin i lowers g by twice this.
  double value_ = 0;
};

}  // namespace natgrad
