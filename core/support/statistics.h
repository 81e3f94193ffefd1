// Rank statistics and correlations, for judging how well a model predicts results.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/outcome.h"

namespace natgrad {

// Replaces each outcome by the standard normal quantile of its rank, with the best lowest. Ties
// share the score of their mean rank.
std::vector<double> NormalScores(std::span<const Outcome> outcomes);

// Pearson's correlation coefficient. Nothing if either side is constant.
std::optional<double> Correlation(std::span<const double> left, std::span<const double> right);

// Spearman's rank correlation coefficient. Nothing if either side is constant.
std::optional<double> RankCorrelation(std::span<const double> left, std::span<const double> right);

// The least-squares fit of `values` by a nondecreasing function of `keys`, evaluated at each key.
std::vector<double> IsotonicRegression(std::span<const double> keys,
                                       std::span<const double> values);

}  // namespace natgrad
