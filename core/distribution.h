// What an optimizer can say about the distribution that it samples.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/boolean/polynomial.h"
#include "core/space/space.h"

namespace natgrad {

// Past this many variables a Gaussian's axes and correlations are left out.
inline constexpr int kMaxDescribedCovariance = 200;

// In search coordinates, where each variable's first standard deviation is 1.
struct GaussianSummary {
  std::vector<int> variables;  // Positions in a point.
  double step_size = 0;
  std::vector<double> standard_deviations;  // With the step size included.
  std::vector<double> axis_lengths;         // Longest first.
  std::vector<double> correlations;         // Row after row.
};

struct Marginal {
  int variable = 0;
  std::vector<double> probabilities;  // For the variable's values in rising order.
};

// What a search has learned about the objective. Spin i is free variable i, and +1 its upper value.
struct LearnedModel {
  Polynomial polynomial;
  // Whether it predicts a rising function of the value, such as its rank, and not the value.
  bool of_ranks = false;
  // Whether it reproduces every result, with more results than it has terms.
  bool exact = false;
  int64_t results = 0;  // To which it was fitted or, if it is exact, which it reproduces.
  // On results that it had not seen: the share of the variance explained, and Spearman's rho.
  std::optional<double> held_out_r2;
  std::optional<double> held_out_rank_correlation;
};

struct Distribution {
  std::string algorithm;
  int64_t updates = 0;
  int64_t results_used = 0;
  int population = 0;
  int restarts = 0;
  std::optional<Point> center;  // The mean or the most likely point; it lies in the space.
  std::optional<GaussianSummary> gaussian;
  std::vector<Marginal> marginals;
  std::optional<LearnedModel> model;
};

}  // namespace natgrad
