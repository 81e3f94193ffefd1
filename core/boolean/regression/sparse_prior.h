// A spike-and-slab prior on coefficients, learned from their noisy estimates by
// expectation-maximization. Each class of monomials has its own chance of being a term. All terms
// share one distribution of magnitudes, which may be as narrow as the +-J of a spin glass or span
// several decades.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

namespace natgrad {

class SparsePrior {
 public:
  // Estimates are binned by their size in units of the noise. The last bin holds all larger ones.
  static constexpr int kBins = 128;
  static constexpr double kBinsPerUnit = 12;
  using Histogram = std::array<int32_t, kBins>;

  struct Posterior {
    float shrinkage = 0;    // The posterior mean divided by the estimate.
    float slope = 0;        // The derivative of the posterior mean by the estimate.
    float probability = 0;  // The probability of being a term.
  };

  static int Bin(double size) {
    return static_cast<int>(std::min(size * kBinsPerUnit, kBins - 1.0));
  }

  // `chances` has the first guess for each class. No magnitude is above `greatest`.
  SparsePrior(std::vector<double> chances, double greatest);

  // Updates the prior from a histogram of the estimates in each class. The estimates have normal
  // noise with the standard deviation `noise`.
  void Learn(const std::vector<Histogram>& histograms, double noise);

  const Posterior& posterior(int term_class, int bin) const { return posteriors_[term_class][bin]; }

 private:
  static constexpr int kLevels = 48;

  std::vector<double> chances_;
  std::array<double, kLevels> magnitudes_ = {};  // Falling.
  std::array<double, kLevels> weights_ = {};
  std::vector<std::array<Posterior, kBins>> posteriors_;
};

}  // namespace natgrad
