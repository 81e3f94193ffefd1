#include "core/gaussian/cma/cma_rates.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

namespace natgrad {
namespace {

// Scales weights of one sign so that their absolute values sum to `total`.
void Normalize(std::span<double> weights, double total) {
  const double sum = std::abs(std::accumulate(weights.begin(), weights.end(), 0.0));
  for (double& weight : weights) weight *= total / sum;
}

// (sum w)^2 / sum w^2
double EffectiveCount(std::span<const double> weights) {
  const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
  return sum * sum / std::inner_product(weights.begin(), weights.end(), weights.begin(), 0.0);
}

}  // namespace

CmaRates::CmaRates(int dimension, int population, bool active) : weights(population) {
  const double n = dimension;
  for (int i = 0; i < population; ++i) weights[i] = std::log((population + 1) / (2.0 * (i + 1)));
  const std::span<double> positive = std::span(weights).first(population / 2);
  const std::span<double> negative = std::span(weights).last(population / 2);

  selected = EffectiveCount(positive);
  step_path = (selected + 2) / (n + selected + 3);
  step_damping = 1 + 2 * std::max(0.0, std::sqrt((selected - 1) / (n + 1)) - 1) + step_path;
  covariance_path = (4 + selected / n) / (n + 4 + 2 * selected / n);
  rank_one = 2.8 / ((n + 1.3) * (n + 1.3) + selected);
  rank_mu =
      std::min(1 - rank_one, 3 * (selected + 1 / selected - 1.75) / ((n + 2) * (n + 2) + selected));
  expected_length = std::sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n * n));

  diagonal_rank_one = 1 / (4 * std::pow(n + 1, 0.75) + selected / 2);
  const double rank_mu_gain = selected + 1 / selected - 2 + population / (2.0 * population + 10);
  diagonal_rank_mu = std::min(1 - diagonal_rank_one, rank_mu_gain * diagonal_rank_one);
  diagonal_path = std::sqrt(selected * diagonal_rank_one) / 2;

  const double without_decay = 1 + rank_one / rank_mu;
  const double balanced = 1 + 2 * EffectiveCount(negative) / (selected + 2);
  const double positive_definite = (1 - rank_one - rank_mu) / (n * rank_mu);
  Normalize(positive, 1);
  Normalize(negative, active ? std::min({without_decay, balanced, positive_definite}) : 0);
}

}  // namespace natgrad
