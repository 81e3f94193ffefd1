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

// The number of equal weights that would average as well as these: (sum w)^2 / sum w^2.
double EffectiveCount(std::span<const double> weights) {
  const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
  return sum * sum / std::inner_product(weights.begin(), weights.end(), weights.begin(), 0.0);
}

}  // namespace

CmaRates::CmaRates(int dimension, int population, bool active) : weights(population) {
  const double n = dimension;
  // Eq. 49: the raw weights ln((lambda + 1) / 2) - ln i.
  for (int i = 0; i < population; ++i) weights[i] = std::log((population + 1) / (2.0 * (i + 1)));
  const std::span<double> positive = std::span(weights).first(population / 2);
  const std::span<double> negative = std::span(weights).last(population / 2);

  effective_count = EffectiveCount(positive);

  // Eq. 55, with 3 in place of the tutorial's 5 in c_sigma.
  step_path = (effective_count + 2) / (n + effective_count + 3);
  step_damping = 1 + 2 * std::max(0.0, std::sqrt((effective_count - 1) / (n + 1)) - 1) + step_path;
  // Eq. 56.
  covariance_path = (4 + effective_count / n) / (n + 4 + 2 * effective_count / n);
  // Eqs. 57 and 58, with these two gains in place of the tutorial's alpha_cov = 2 in the
  // numerators.
  constexpr double kRankOneGain = 2.8;
  constexpr double kRankMuGain = 3;
  rank_one = kRankOneGain / ((n + 1.3) * (n + 1.3) + effective_count);
  rank_mu = std::min(1 - rank_one, kRankMuGain * (effective_count + 1 / effective_count - 1.75) /
                                       ((n + 2) * (n + 2) + effective_count));
  // The tutorial's approximation, from its list of symbols in Appendix A.
  expected_length = std::sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n * n));

  // Akimoto and Hansen's default rates, for a matrix with n degrees of freedom.
  diagonal_rank_one = 1 / (4 * std::pow(n + 1, 0.75) + effective_count / 2);
  const double rank_mu_gain =
      effective_count + 1 / effective_count - 2 + population / (2.0 * population + 10);
  diagonal_rank_mu = std::min(1 - diagonal_rank_one, rank_mu_gain * diagonal_rank_one);
  diagonal_path = std::sqrt(effective_count * diagonal_rank_one) / 2;

  // Eqs. 50, 51 and 52 are three bounds on the total of the negative weights. Eq. 53 applies them.
  const double without_decay = 1 + rank_one / rank_mu;
  const double balanced = 1 + 2 * EffectiveCount(negative) / (effective_count + 2);
  const double positive_definite = (1 - rank_one - rank_mu) / (n * rank_mu);
  Normalize(positive, 1);
  Normalize(negative, active ? std::min({without_decay, balanced, positive_definite}) : 0);
}

}  // namespace natgrad
