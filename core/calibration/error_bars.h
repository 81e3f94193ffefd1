// What one estimate of the residuals' slopes says about the parameters of a fit.
#pragma once

#include "core/calibration/fit_sample.h"
#include "core/calibration/slopes.h"
#include "core/calibration/uncertainty.h"

namespace natgrad {

// Standard errors are given only if the slopes' own errors change them by less than this share.
inline constexpr double kMostDoubt = 0.05;

struct ErrorBars {
  Uncertainty uncertainty;
  // The relative change, as a root mean square, that the slopes' errors make to a standard error.
  // It is that of the variable where it is largest.
  double doubt = 0;
};

// `slopes` are those of FitSample::Neighbour::change, in any frame that keeps its first axis.
ErrorBars DeriveErrorBars(const FitSample& sample, const Slopes& slopes);

}  // namespace natgrad
