// What one estimate of the residuals' slopes says about the parameters of a fit.
#pragma once

#include "core/calibration/fit_sample.h"
#include "core/calibration/slopes.h"
#include "core/calibration/uncertainty.h"

namespace natgrad {

// Standard errors are given only if the slopes' own errors change them by less than this share.
// Under five-digit output, the true error was seen to reach four times the estimated one.
inline constexpr double kMostDoubt = 0.03;

struct ErrorBars {
  Uncertainty uncertainty;
  // The relative error, as a root mean square, that the slopes' errors leave in a standard error.
  // It is that of the variable where it is largest.
  double doubt = 0;
};

// `slopes` are those of FitSample::Neighbour::change, in any frame that keeps its first axis.
ErrorBars DeriveErrorBars(const FitSample& sample, const Slopes& slopes);

}  // namespace natgrad
