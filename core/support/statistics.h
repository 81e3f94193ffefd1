#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/outcome.h"

namespace natgrad {

// The standard normal quantiles of the outcomes' mean ranks, with the best lowest.
std::vector<double> NormalScores(std::span<const Outcome> outcomes);

// Pearson's. Nothing if either side is constant.
std::optional<double> Correlation(std::span<const double> left, std::span<const double> right);

// Spearman's. Nothing if either side is constant.
std::optional<double> RankCorrelation(std::span<const double> left, std::span<const double> right);

// The numbers nearest to `values` that never fall as `keys` rise, and are equal where the keys are.
std::vector<double> IsotonicRegression(std::span<const double> keys,
                                       std::span<const double> values);

}  // namespace natgrad
