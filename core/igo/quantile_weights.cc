#include "core/igo/quantile_weights.h"

#include <algorithm>

namespace natgrad {
namespace {

// The integral of w from 0 to `quantile`.
double Integral(const QuantileWeights& weights, double quantile) {
  using enum QuantileWeights::Shape;
  if (weights.shape == kTruncation) return std::min(quantile / weights.selection, 1.0);
  if (weights.shape == kSigned) return 2 * std::min(quantile, 1 - quantile);
  return 4 * quantile * (1 - quantile);
}

}  // namespace

std::vector<double> QuantileWeights::Of(std::span<const Outcome> outcomes) const {
  std::vector<Outcome> sorted(outcomes.begin(), outcomes.end());
  std::ranges::sort(sorted, RanksBefore);
  const auto integral_to = [&](auto end) {
    return Integral(*this, static_cast<double>(end - sorted.begin()) / sorted.size());
  };
  std::vector<double> weights;
  weights.reserve(outcomes.size());
  for (const Outcome& outcome : outcomes) {
    const auto ties = std::ranges::equal_range(sorted, outcome, RanksBefore);
    weights.push_back((integral_to(ties.end()) - integral_to(ties.begin())) / ties.size());
  }
  return weights;
}

}  // namespace natgrad
