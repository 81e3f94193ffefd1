// Sobol's sequence in the unit cube, with the nested uniform scrambling of Owen, "Randomly Permuted
// (t,m,s)-Nets and (t,s)-Sequences" (1995). Scrambling makes each point uniform, and keeps the
// strata: the first 2^k points have one value in each of the 2^k equal intervals of every axis.
#pragma once

#include <boost/random/sobol.hpp>
#include <cstdint>
#include <vector>

namespace natgrad {

inline constexpr int kMaxSobolDimension = BOOST_RANDOM_SOBOL_MAX_DIMENSION;

class SobolSequence {
 public:
  // `dimension` is from 1 to kMaxSobolDimension.
  SobolSequence(int dimension, uint64_t seed) : engine_(dimension), seed_(seed) {}

  // Each coordinate lies strictly between 0 and 1.
  std::vector<double> At(int64_t index);

 private:
  boost::random::sobol engine_;
  uint64_t seed_;
};

}  // namespace natgrad
