#include "core/boolean/sngd/independence_model.h"

#include <algorithm>
#include <cmath>

namespace natgrad {

IndependenceModel::IndependenceModel(const Polynomial& theta, int size) : means_(size) {
  if (std::ranges::any_of(theta, [](const Term& term) { return term.monomial.size() > 1; })) {
    transform_.emplace(size);
  }
  for (const Term& term : theta) {
    const std::optional<int> y = transform_ ? transform_->Adopt(term.monomial) : term.monomial[0];
    if (y) means_[*y] = std::tanh(term.coefficient);
  }
}

SpinVector IndependenceModel::Sample(std::span<const SpinVector> /*pool*/, Random& random) {
  SpinVector y(means_.size());
  for (size_t i = 0; i < y.size(); ++i) y[i] = 2 * random.Uniform() - 1 < means_[i] ? 1 : -1;
  return transform_ ? transform_->Invert(y) : y;
}

SpinVector IndependenceModel::Mode(Random& /*random*/, WorkMeter& /*meter*/) {
  SpinVector y(means_.size());
  for (size_t i = 0; i < y.size(); ++i) y[i] = means_[i] > 0 ? 1 : -1;
  return transform_ ? transform_->Invert(y) : y;
}

double IndependenceModel::Mean(const Monomial& monomial) const {
  double mean = 1;
  for (const int y : transform_ ? transform_->Factors(monomial) : monomial) mean *= means_[y];
  return mean;
}

double IndependenceModel::Variance(const Polynomial& direction,
                                   std::span<const SpinVector> /*pool*/, Random& /*random*/,
                                   WorkMeter& /*meter*/) {
  double variance = 0;
  for (const auto& [monomial, coefficient] : direction) {
    variance += coefficient * coefficient * (1 - std::pow(Mean(monomial), 2));
  }
  return variance;
}

std::vector<double> IndependenceModel::Means() const {
  std::vector<double> means(means_.size());
  for (int spin = 0; spin < std::ssize(means); ++spin) means[spin] = Mean({spin});
  return means;
}

}  // namespace natgrad
