// Shares proposals among their sources by the hypervolume that each has lately added for a result.
// This is probability matching: a source's chance follows a running mean of its rewards.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <vector>

#include "core/support/random.h"

namespace natgrad::como {

// Returns a position with a probability in proportion to its weight. One weight must be positive.
inline int DrawByWeight(std::span<const double> weights, Random& random) {
  double rest = random.Uniform() * std::accumulate(weights.begin(), weights.end(), 0.0);
  int drawn = 0;
  for (int i = 0; i < std::ssize(weights) && rest >= 0; ++i) {
    if (weights[i] > 0) drawn = i;
    rest -= weights[i];
  }
  return drawn;
}

class GainBandit {
 public:
  explicit GainBandit(int sources) : rewards_(sources, 0) {}

  // Gains differ by orders of magnitude, and a few would decide a plain mean. So the mean is of
  // their roots, and Weights squares it again.
  void Record(int source, double gain) {
    for (double& reward : rewards_) reward *= 1 - kFading;
    rewards_[source] += kRate * (std::sqrt(gain) - rewards_[source]);
  }

  // A positive weight for each source.
  std::vector<double> Weights() const {
    const double greatest = std::ranges::max(rewards_);
    std::vector<double> weights = rewards_;
    for (double& weight : weights) {
      weight = kLeastWeight + (greatest > 0 ? std::pow(weight / greatest, 2) : 0);
    }
    return weights;
  }

  template <typename Archive>
  void Transfer(Archive& archive) {
    const size_t sources = rewards_.size();
    archive(rewards_);
    if (rewards_.size() != sources) archive.Reject();
  }

 private:
  // These are heuristics, most of which were tuned on instance 1 of bbob-biobj at d = 5.
  //
  // The share of a source's mean that each of its own results replaces, and that any result takes.
  static constexpr double kRate = 0.04;
  static constexpr double kFading = 0.002;
  static constexpr double kLeastWeight = 0.03;  // Of the best source's.

  std::vector<double> rewards_;
};

}  // namespace natgrad::como
