#include "core/boolean/gibbs_sampler.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace natgrad {
namespace {

// A spin whose log odds of staying exceed this is skipped, since exp(-37) is below the 2^-53
// resolution of a uniform number.
constexpr double kFrozenLogOdds = 37;

double SweepTemperature(const Cooling& cooling, int sweep, int sweeps) {
  return cooling.Temperature(sweeps > 1 ? sweep / (sweeps - 1.0) : 1);
}

}  // namespace

SpinVector UniformSpins(int size, Random& random) {
  SpinVector spins(size);
  uint64_t word = 0;
  for (int i = 0; i < size; ++i, word >>= 1U) {
    if (i % 64 == 0) word = random.NextWord();
    spins[i] = (word & 1U) != 0 ? 1 : -1;
  }
  return spins;
}

GibbsSampler::GibbsSampler(const Polynomial& exponent, int size)
    : first_member_{0}, terms_of_(size) {
  double squares = 0;
  for (const Term& term : exponent) {
    for (const int spin : term.monomial) {
      members_.push_back(spin);
      terms_of_[spin].push_back(coefficients_.size());
    }
    first_member_.push_back(members_.size());
    coefficients_.push_back(term.coefficient);
    squares += term.coefficient * term.coefficient * term.monomial.size();
  }
  typical_field_ = std::sqrt(squares / std::max(size, 1));
  set_state(SpinVector(size, 1));
}

void GibbsSampler::set_state(SpinVector state) {
  state_ = std::move(state);
  term_values_ = coefficients_;
  alignments_.assign(state_.size(), 0);
  value_ = 0;
  for (size_t term = 0; term < term_values_.size(); ++term) {
    const std::span<const int> spins(members_.begin() + first_member_[term],
                                     members_.begin() + first_member_[term + 1]);
    for (const int spin : spins) term_values_[term] *= state_[spin];
    for (const int spin : spins) alignments_[spin] += term_values_[term];
    value_ += term_values_[term];
  }
}

void GibbsSampler::Flip(int spin) {
  value_ -= 2 * alignments_[spin];
  state_[spin] = -state_[spin];
  for (const int term : terms_of_[spin]) {
    term_values_[term] = -term_values_[term];
    const double change = 2 * term_values_[term];
    for (int member = first_member_[term]; member < first_member_[term + 1]; ++member) {
      alignments_[members_[member]] += change;
    }
  }
}

void GibbsSampler::Sweep(double temperature, Random& random) {
  const double two_beta = 2 / temperature;
  for (int spin = 0; spin < std::ssize(state_); ++spin) {
    const double log_odds = two_beta * alignments_[spin];  // The log odds that the spin stays.
    if (log_odds > kFrozenLogOdds) continue;
    const double draw = random.Uniform();
    // At low temperatures, the Taylor polynomial of exp, a lower bound, already shows that most
    // spins stay.
    if (log_odds > 0 && draw * (2 + log_odds * (1 + log_odds * (0.5 + log_odds / 6))) >= 1)
      continue;
    if (draw * (1 + std::exp(log_odds)) < 1) Flip(spin);
  }
}

SpinVector GibbsSampler::Sample(const Cooling& cooling, int sweeps,
                                std::span<const SpinVector> pool, Random& random) {
  set_state(pool.empty() ? UniformSpins(state_.size(), random) : pool[random.Below(pool.size())]);
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    Sweep(SweepTemperature(cooling, sweep, sweeps), random);
  }
  return state_;
}

void GibbsSampler::Maximize(const Cooling& cooling, int sweeps, Random& random) {
  SpinVector best = state_;
  double best_value = value_;
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    Sweep(SweepTemperature(cooling, sweep, sweeps), random);
    if (value_ > best_value) {
      best = state_;
      best_value = value_;
    }
  }
  set_state(std::move(best));
  Climb();
}

void GibbsSampler::Climb() {
  // Flips whose gains are rounding error could form an endless cycle.
  const double least_gain = 1e-9 * typical_field_;
  for (bool climbed = true; climbed;) {
    climbed = false;
    for (int spin = 0; spin < std::ssize(state_); ++spin) {
      if (alignments_[spin] >= -least_gain) continue;
      Flip(spin);
      climbed = true;
    }
  }
}

}  // namespace natgrad
