// What an optimizer reports about the distribution that it samples (Optimizer::Describe).
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/boolean/polynomial.h"
#include "core/space/space.h"

namespace natgrad {

// Above this many variables, a Gaussian's axes and correlations are left out, since they take
// O(n^3) time and O(n^2) space.
inline constexpr int kMaxDescribedCovariance = 200;

// A normal distribution. Lengths are in search coordinates, where each variable's first standard
// deviation is 1.
struct GaussianSummary {
  std::vector<int> variables;  // The position in a point of each coordinate's variable.
  double step_size = 0;
  std::vector<double> standard_deviations;  // With the step size included.
  std::vector<double> axis_lengths;         // Of the principal axes, longest first.
  std::vector<double> correlations;         // The correlation matrix, row after row.
};

// The distribution of one discrete variable, which is named by its position in a point.
struct Marginal {
  int variable = 0;
  std::vector<double> probabilities;  // For the variable's values in rising order.
};

// A polynomial that a search on two-valued variables has fitted to the objective. Its variables are
// spins: spin i is the space's free variable i, and is +1 at that variable's upper value.
struct LearnedModel {
  Polynomial polynomial;
  // Whether the polynomial predicts an increasing function of the value, such as its rank, instead
  // of the value itself.
  bool of_ranks = false;
  // Whether the polynomial reproduces every result, and there are more results than it has terms.
  bool exact = false;
  // The number of results to which it was fitted or, if it is exact, that it reproduces.
  int64_t results = 0;
  // The quality of its predictions on results that it was not fitted to: the share of the variance
  // explained, and Spearman's rank correlation.
  std::optional<double> held_out_r2;
  std::optional<double> held_out_rank_correlation;
};

// The state of a search. The parts that do not apply to the algorithm are left empty.
struct Distribution {
  std::string algorithm;
  int64_t updates = 0;       // The updates of the distribution, over all runs.
  int64_t results_used = 0;  // The results that have entered an update.
  int population = 0;        // The number of results in an update.
  int restarts = 0;
  std::optional<Point> center;  // The mean or the most likely point; it lies in the space.
  std::optional<GaussianSummary> gaussian;
  std::vector<Marginal> marginals;
  std::optional<LearnedModel> model;
};

}  // namespace natgrad
