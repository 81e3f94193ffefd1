// Finds the few terms that explain the results, by the sparse Bayesian learning of Tipping (2001).
//
// Each coefficient has a normal prior with a variance of its own. With the terms' values in the
// columns of B, the results y have the covariance C = B diag(variances) B' + noise I. For a term b,
//
//   s = b' inverse(C) b   and   q = b' inverse(C) y.
//
// MacKay's update multiplies the term's variance by q^2 / s, which drives most variances to zero. A
// new term raises the evidence if q^2 > s (Tipping and Faul, 2003). The fit starts from all low
// polynomials of one or two coordinates, since a greedy choice goes astray among clustered results.
// Each later round moves the knots, drops terms, and adds the best neighbours of those that remain.
#pragma once

#include <Eigen/Core>
#include <optional>
#include <vector>

#include "core/importance/expansion/expansion.h"

namespace natgrad::importance {

struct ExpansionProblem {
  Sites sites;  // As FactorTable takes them.
  Eigen::ArrayXd values;
  Eigen::ArrayXd weights;    // Inversely proportional to each result's expected misfit.
  std::vector<int> options;  // How many each coordinate has, or 0 if it is ordered.
  // A search tends to end on a kink if there is one, so this site's coordinates are tried as knots.
  Eigen::ArrayXd likely_knots;
};

std::vector<bool> UnorderedCoordinates(const ExpansionProblem& problem);

// Returns nothing if the values are all zero, or rounding defeats the fit.
std::optional<Expansion> FitExpansion(const ExpansionProblem& problem);

}  // namespace natgrad::importance
