#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/boolean/sngd/spin_model.h"
#include "core/boolean/sngd/spin_transform.h"

namespace natgrad {

// A model whose statistics are independent variables: the spins themselves, or the y of a
// SpinTransform. Its samples, mode and moments are all exact.
class IndependenceModel final : public SpinModel {
 public:
  // No monomial of `theta` may be a product of others.
  IndependenceModel(const Polynomial& theta, int size);

  SpinVector Sample(std::span<const SpinVector> pool, Random& random) override;
  SpinVector Mode(Random& random, WorkMeter& meter) override;
  double Variance(const Polynomial& direction, std::span<const SpinVector> pool, Random& random,
                  WorkMeter& meter) override;
  std::vector<double> Means() const override;

 private:
  double Mean(const Monomial& monomial) const;

  std::optional<SpinTransform> transform_;  // Unset if y = x.
  std::vector<double> means_;               // E[y_i] = tanh(theta_i).
};

}  // namespace natgrad
