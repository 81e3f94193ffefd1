#include "core/gaussian/cma/paths.h"

#include <algorithm>
#include <cmath>

namespace natgrad {

void EvolutionPath::Advance(double rate, double effective_count, const Eigen::VectorXd& step) {
  const double gain = rate * (2 - rate);
  sum_ = (1 - rate) * sum_ + std::sqrt(gain * effective_count) * step;
  variance_ = (1 - gain) * variance_ + (effective_count > 0 ? gain : 0);
}

// Eq. 44: the factor is exp(c_sigma / d_sigma (|p_sigma| / E|N(0, I)| - 1)).
StepSizePath::Adaptation StepSizePath::Advance(const CmaRates& rates, const Selection& selection) {
  path_.Advance(rates.step_path, selection.effective_count(), selection.whitened());
  const double length = path_.sum().norm() / rates.expected_length;
  // The threshold in the tutorial's definition of h_sigma (Appendix A).
  const double limit = (1.4 + 2.0 / (path_.sum().size() + 1)) * std::sqrt(path_.variance());
  return {.factor = std::exp(
              std::min(kMaxLogGrowth, rates.step_path / rates.step_damping * (length - 1))),
          .path_too_long = length >= limit};
}

}  // namespace natgrad
