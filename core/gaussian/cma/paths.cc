#include "core/gaussian/cma/paths.h"

#include <algorithm>
#include <cmath>

namespace natgrad {

void EvolutionPath::Advance(double rate, double selected, const Eigen::VectorXd& step) {
  const double gain = rate * (2 - rate);
  sum_ = (1 - rate) * sum_ + std::sqrt(gain * selected) * step;
  variance_ = (1 - gain) * variance_ + (selected > 0 ? gain : 0);
}

// exp(c_sigma / d_sigma (|p_sigma| / E|N(0, I)| - 1)), and at most e against injected steps.
StepSizePath::Verdict StepSizePath::Advance(const CmaRates& rates, const Selection& selection) {
  path_.Advance(rates.step_path, selection.selected(), selection.whitened());
  const double length = path_.sum().norm() / rates.expected_length;
  const double limit = (1.4 + 2.0 / (path_.sum().size() + 1)) * std::sqrt(path_.variance());
  return {.factor = std::exp(std::min(1.0, rates.step_path / rates.step_damping * (length - 1))),
          .too_long = length >= limit};
}

}  // namespace natgrad
