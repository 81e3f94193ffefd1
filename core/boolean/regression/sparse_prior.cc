#include "core/boolean/regression/sparse_prior.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace natgrad {
namespace {

// These constants are heuristics with no recorded tuning.
//
// The magnitudes are a mixture of normal distributions, the "levels". Their means fall by this
// ratio, and each is wide enough, relative to its mean, to meet its neighbours.
constexpr double kLevelRatio = 1.15;
constexpr double kLevelWidth = 0.07;
// The least magnitude, in units of the noise. A smaller term cannot be told from none.
constexpr double kLeastMagnitude = 1.5;
// A mean below this many units is taken as zero, which keeps the estimate sparse.
constexpr double kNegligibleMean = 0.04;
// Pseudo-counts, which keep the chance of a class and the weight of a level above zero.
constexpr double kPseudoTermsPerClass = 0.1;
constexpr double kPseudoTermsPerLevel = 0.01;
constexpr int kLearningSteps = 4;

double BinMiddle(int bin) { return (bin + 0.5) / SparsePrior::kBinsPerUnit; }

// The posterior of a term whose estimate is `size`, given that its magnitude is from the level
// `magnitude`. Both are in units of the noise.
struct LevelPosterior {
  LevelPosterior(double magnitude, double size) {
    const double spread = std::pow(kLevelWidth * magnitude, 2);
    const double total = 1 + spread;
    for (const double center : {magnitude, -magnitude}) {
      const double part =
          std::exp((size * size - std::pow(size - center, 2) / total) / 2) / (2 * std::sqrt(total));
      const double mean = (center + spread * size) / total;
      ratio += part;
      first += part * mean;
      second += part * (mean * mean + spread / total);
    }
  }

  double ratio = 0;  // The likelihood, divided by that of there being no term.
  double first = 0;  // The posterior moments, times the ratio.
  double second = 0;
};

}  // namespace

SparsePrior::SparsePrior(std::vector<double> chances, double greatest)
    : chances_(std::move(chances)), posteriors_(chances_.size()) {
  for (int level = 0; level < kLevels; ++level) {
    magnitudes_[level] = greatest / std::pow(kLevelRatio, level);
  }
  weights_.fill(1.0 / kLevels);
}

void SparsePrior::Learn(const std::vector<Histogram>& histograms, double noise) {
  std::vector<std::vector<LevelPosterior>> levels;
  for (const double magnitude : magnitudes_) {
    if (!levels.empty() && magnitude < kLeastMagnitude * noise) break;
    levels.emplace_back().reserve(kBins);
    for (int bin = 0; bin < kBins; ++bin) {
      levels.back().emplace_back(std::min(magnitude / noise, BinMiddle(kBins)), BinMiddle(bin));
    }
  }
  const auto mix = [&](double LevelPosterior::* part) {
    const double total = std::reduce(weights_.begin(), weights_.begin() + std::ssize(levels));
    std::array<double, kBins> mixture = {};
    for (size_t level = 0; level < levels.size(); ++level) {
      for (int bin = 0; bin < kBins; ++bin) {
        mixture[bin] += weights_[level] / total * levels[level][bin].*part;
      }
    }
    return mixture;
  };

  for (int step = 0; step < kLearningSteps; ++step) {
    const std::array<double, kBins> ratios = mix(&LevelPosterior::ratio);
    std::array<double, kBins> terms_over_ratio = {};
    double all_terms = 0;
    for (size_t term_class = 0; term_class < chances_.size(); ++term_class) {
      const Histogram& counts = histograms[term_class];
      const double odds_against = 1 / chances_[term_class] - 1;
      double terms = 0;
      for (int bin = 0; bin < kBins; ++bin) {
        const double share = counts[bin] / (odds_against + ratios[bin]);
        terms_over_ratio[bin] += share;
        terms += share * ratios[bin];
      }
      chances_[term_class] =
          (terms + kPseudoTermsPerClass) / (std::reduce(counts.begin(), counts.end()) + 1);
      all_terms += terms;
    }
    const double total = std::reduce(weights_.begin(), weights_.begin() + std::ssize(levels));
    for (size_t level = 0; level < levels.size(); ++level) {
      double terms = 0;
      for (int bin = 0; bin < kBins; ++bin)
        terms += terms_over_ratio[bin] * levels[level][bin].ratio;
      weights_[level] = (terms * weights_[level] / total + kPseudoTermsPerLevel) / (all_terms + 1);
    }
  }

  const std::array<double, kBins> ratios = mix(&LevelPosterior::ratio);
  const std::array<double, kBins> firsts = mix(&LevelPosterior::first);
  const std::array<double, kBins> seconds = mix(&LevelPosterior::second);
  for (size_t term_class = 0; term_class < chances_.size(); ++term_class) {
    for (int bin = 0; bin + 1 < kBins; ++bin) {
      const double evidence = 1 / chances_[term_class] - 1 + ratios[bin];
      const double mean = firsts[bin] / evidence;
      const double kept = std::max(mean - kNegligibleMean, 0.0);
      posteriors_[term_class][bin] = {
          .shrinkage = static_cast<float>(kept / BinMiddle(bin)),
          .slope = static_cast<float>(kept > 0 ? seconds[bin] / evidence - mean * mean : 0),
          .probability = static_cast<float>(ratios[bin] / evidence)};
    }
    posteriors_[term_class].back() = {1, 1, 1};
  }
}

}  // namespace natgrad
