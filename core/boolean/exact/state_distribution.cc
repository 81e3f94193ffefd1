#include "core/boolean/exact/state_distribution.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace natgrad {

StateDistribution::StateDistribution(std::vector<double> log_weights)
    : log_probabilities_(std::move(log_weights)), probabilities_(log_probabilities_.size()) {
  const double largest = std::ranges::max(log_probabilities_);
  double total = 0;
  for (size_t state = 0; state < probabilities_.size(); ++state) {
    log_probabilities_[state] -= largest;
    total += probabilities_[state] = std::exp(log_probabilities_[state]);
  }
  const double log_total = std::log(total);
  for (double& probability : probabilities_) probability /= total;
  for (double& logarithm : log_probabilities_) logarithm -= log_total;
  log_partition_ = largest + log_total;
}

double StateDistribution::Mean(std::span<const double> values) const {
  return std::inner_product(values.begin(), values.end(), probabilities_.begin(), 0.0);
}

}  // namespace natgrad
