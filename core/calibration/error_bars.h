// Derives the standard errors of a least-squares fit from one estimate of the residuals' Jacobian.
#pragma once

#include "core/calibration/fit_sample.h"
#include "core/calibration/slopes.h"
#include "core/calibration/uncertainty.h"

namespace natgrad {

// Standard errors are given only if their doubt (see ErrorBars) is at most this. The limit is low
// because, with output of five digits, the true error was seen to reach four times the estimated
// one.
inline constexpr double kMostDoubt = 0.03;

struct ErrorBars {
  Uncertainty uncertainty;
  // The "doubt": the relative error, as a root mean square, that the errors of the slopes leave in
  // a standard error. It is taken for the variable where it is largest.
  double doubt = 0;
};

// `slopes` are those of FitSample::Neighbour::change, in any orthonormal frame with the same first
// axis.
ErrorBars DeriveErrorBars(const FitSample& sample, const Slopes& slopes);

}  // namespace natgrad
