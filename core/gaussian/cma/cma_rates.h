// The weights and learning rates of CMA-ES. Comments give each one's symbol in N. Hansen, "The CMA
// Evolution Strategy: A Tutorial" (arXiv:1604.00772). The covariance learns about one and a half
// times as fast as usual and the step size's path is a little shorter, which saves evaluations with
// orthogonal samples.
#pragma once

#include <vector>

namespace natgrad {

// lambda = 4 + floor(3 ln n)
int DefaultPopulation(int dimension);

struct CmaRates {
  // The population is at least 2. Unless `active`, no weight is negative.
  CmaRates(int dimension, int population, bool active);

  std::vector<double> weights;  // w_i, best first. The positive ones sum to 1.
  double selected = 0;          // mu_eff
  double step_path = 0;         // c_sigma
  double step_damping = 0;      // d_sigma
  double covariance_path = 0;   // c_c
  double rank_one = 0;          // c_1
  double rank_mu = 0;           // c_mu
  double expected_length = 0;   // E|N(0, I)|
};

}  // namespace natgrad
