#include "core/boolean/sngd/independence_model.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/archive.h"

namespace natgrad {

IndependenceModel::IndependenceModel(int size, double margin)
    : max_theta_(std::atanh(1 - 2 * margin)), theta_(size), probabilities_(size, 0.5) {}

std::vector<double> IndependenceModel::NaturalGradient(std::span<const SpinVector> samples,
                                                       std::span<const double> values,
                                                       std::span<const double> weights,
                                                       double ridge) {
  const size_t size = samples.front().size();
  const double mean = std::inner_product(values.begin(), values.end(), weights.begin(), 0.0);
  // Sums over the samples that differ from the first are exactly zero for a shared spin.
  std::vector<double> covariance(size);
  std::vector<double> differing(size);
  for (size_t k = 1; k < samples.size(); ++k) {
    const double deviation = weights[k] * (values[k] - mean);
    for (size_t i = 0; i < size; ++i) {
      const int difference = samples[k][i] - samples[0][i];
      covariance[i] += deviation * difference;
      differing[i] += weights[k] * std::abs(difference);
    }
  }
  std::vector<double> gradient(size);
  for (size_t i = 0; i < size; ++i) {
    const double variance = differing[i] * (2 - differing[i]);
    if (variance > 0) gradient[i] = covariance[i] / (variance + ridge);
  }
  return gradient;
}

void IndependenceModel::Move(std::span<const double> direction, double length) {
  for (size_t i = 0; i < theta_.size(); ++i) {
    theta_[i] = std::clamp(theta_[i] + length * direction[i], -max_theta_, max_theta_);
    probabilities_[i] = 1 / (1 + std::exp(-2 * theta_[i]));
  }
}

SpinVector IndependenceModel::Sample(Random& random) const {
  SpinVector spins(theta_.size());
  for (size_t i = 0; i < spins.size(); ++i)
    spins[i] = random.Uniform() < probabilities_[i] ? 1 : -1;
  return spins;
}

SpinVector IndependenceModel::Mode() const {
  SpinVector spins(theta_.size());
  for (size_t i = 0; i < spins.size(); ++i) spins[i] = theta_[i] > 0 ? 1 : -1;
  return spins;
}

void IndependenceModel::Transfer(Archive& archive) { archive(theta_, probabilities_); }

}  // namespace natgrad
