// The weights and learning rates of CMA-ES. Comments give each one's symbol in N. Hansen, "The CMA
// Evolution Strategy: A Tutorial" (arXiv:1604.00772). The covariance learns about one and a half
// times as fast as usual and the step size's path is a little shorter, which saves evaluations with
// orthogonal samples.
#pragma once

#include <vector>

#include "core/gaussian/selection.h"

namespace natgrad {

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

  // c_c, c_1 and c_mu for the scales of the coordinates, from the paper of diagonal_update.h.
  double diagonal_path = 0;
  double diagonal_rank_one = 0;
  double diagonal_rank_mu = 0;
};

}  // namespace natgrad
