// The recombination weights and learning rates of CMA-ES, for n variables and a population of
// lambda. Symbols and equation numbers in this folder are those of N. Hansen, "The CMA Evolution
// Strategy: A Tutorial" (arXiv:1604.00772), Figure 6 and Table 1.
//
// Three rates differ from the tutorial's: c_1 and c_mu are about one and a half times as large, and
// c_sigma is a little larger. The faster rates save evaluations when samples are orthogonal
// (normal_draws.h). They are empirical, and bench/bbob_evaluations.py measures their effect.
#pragma once

#include <vector>

#include "core/gaussian/selection.h"

namespace natgrad {

struct CmaRates {
  // `population` is at least 2. With `active`, the worse half of the samples gets negative weights,
  // and otherwise weights of zero.
  CmaRates(int dimension, int population, bool active);

  std::vector<double> weights;  // w_i, best first. The positive ones sum to 1.
  double effective_count = 0;   // mu_eff, the variance effective selection mass
  double step_path = 0;         // c_sigma, the rate of the step size's evolution path
  double step_damping = 0;      // d_sigma, the damping of changes to the step size
  double covariance_path = 0;   // c_c, the rate of the covariance's evolution path
  double rank_one = 0;          // c_1, the learning rate of the rank-one update
  double rank_mu = 0;           // c_mu, the learning rate of the rank-mu update
  double expected_length = 0;   // E|N(0, I)|, the mean length of a standard normal vector

  // The counterparts of c_c, c_1 and c_mu in diagonal decoding (diagonal_update.h).
  double diagonal_path = 0;
  double diagonal_rank_one = 0;
  double diagonal_rank_mu = 0;
};

}  // namespace natgrad
