#include "core/gaussian/encoding/continuous_step.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/gaussian/cma/cma_rates.h"

namespace natgrad {

ContinuousStep::ContinuousStep(std::vector<int> coordinates)
    : coordinates_(std::move(coordinates)), path_(Eigen::VectorXd::Zero(coordinates_.size())) {}

// Cumulative step-size adaptation (eqs. 43 and 44 of Hansen's tutorial), with the rates that CMA-ES
// would have if the continuous coordinates were all there is.
void ContinuousStep::Adapt(std::span<const ScoredSample> ranked, double pace, Strategy& strategy) {
  if (coordinates_.empty()) return;
  const std::span<const double> weights = strategy.mean_weights();
  Eigen::VectorXd step = Eigen::VectorXd::Zero(path_.size());
  double squares = 0;
  for (int i = 0; i < ranked.size() && weights[i] > 0; ++i) {
    step += weights[i] * ranked[i].sample.whitened()(coordinates_);
    squares += weights[i] * weights[i];
  }
  const CmaRates rates(path_.size(), ranked.size(), /*active=*/false);
  const double rate = rates.step_path;
  path_ = (1 - rate) * path_ + std::sqrt(rate * (2 - rate) / squares) * step;
  const double excess = path_.norm() / rates.expected_length - 1;

  Eigen::VectorXd deviations = strategy.Deviations();
  deviations(coordinates_) *=
      std::exp(pace * std::min(kMaxLogGrowth, rate / rates.step_damping * excess));
  strategy.SetDeviations(deviations);
}

}  // namespace natgrad
