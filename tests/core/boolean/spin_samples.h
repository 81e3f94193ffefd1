// Checks samplers of spins against exact probabilities.
#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <map>
#include <vector>

#include "core/boolean/polynomial.h"

namespace natgrad {

inline std::vector<SpinVector> AllSpins(int size) {
  std::vector<SpinVector> all(1U << size, SpinVector(size));
  for (size_t index = 0; index < all.size(); ++index) {
    for (int spin = 0; spin < size; ++spin) all[index][spin] = (index >> spin & 1U) != 0 ? -1 : 1;
  }
  return all;
}

// Of p(x) ~ exp(exponent(x)).
inline std::map<SpinVector, double> SpinProbabilities(const Polynomial& exponent, int size) {
  std::map<SpinVector, double> probabilities;
  double total = 0;
  for (const SpinVector& spins : AllSpins(size)) {
    total += probabilities[spins] = std::exp(Evaluate(exponent, spins));
  }
  for (auto& [spins, probability] : probabilities) probability /= total;
  return probabilities;
}

// Each point's count must be within four standard deviations.
inline void ExpectFrequencies(const Polynomial& exponent, int size,
                              const std::function<SpinVector()>& sample) {
  constexpr int kDraws = 20'000;
  std::map<SpinVector, int> counts;
  for (int draw = 0; draw < kDraws; ++draw) ++counts[sample()];
  for (const auto& [spins, probability] : SpinProbabilities(exponent, size)) {
    EXPECT_NEAR(counts[spins], kDraws * probability,
                4 * std::sqrt(kDraws * probability * (1 - probability)))
        << testing::PrintToString(spins);
  }
}

}  // namespace natgrad
