#include "core/model/residual_sketch.h"

#include "core/support/random.h"

namespace natgrad {

std::vector<double> SketchResiduals(std::span<const double> residuals) {
  if (residuals.size() <= kMaxModelledResiduals) return {residuals.begin(), residuals.end()};
  std::vector<double> sums(kMaxModelledResiduals);
  Random signs(0);
  for (size_t i = 0; i < residuals.size(); ++i) {
    sums[i % kMaxModelledResiduals] += signs.Below(2) == 0 ? residuals[i] : -residuals[i];
  }
  return sums;
}

}  // namespace natgrad
