// The linearized uncertainty of a least-squares fit, from trials that were made anyway.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/calibration/fit_sample.h"

namespace natgrad {

inline constexpr int kMaxFittedVariables = 50;

enum class FittedState : uint8_t { kEstimated, kUnidentified, kAtBound };

// Why the results cannot support error bars.
enum class FitFlaw : uint8_t { kUnclearSlopes, kNotConverged, kTooRough };

struct Uncertainty {
  // If it is set, the other fields mean nothing.
  std::optional<FitFlaw> flaw;
  // These two have an entry for each axis of the sample. Errors are in the user's units.
  std::vector<FittedState> states;
  std::vector<double> standard_errors;
  // The correlation matrix of the estimated variables, row after row.
  std::vector<double> correlations;
  int64_t degrees_of_freedom = 0;
  double residual_deviation = 0;
  int results_used = 0;
};

// The sample must have more residuals than axes.
Uncertainty EstimateUncertainty(const FitSample& sample);

}  // namespace natgrad
