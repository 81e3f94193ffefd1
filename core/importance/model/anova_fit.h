// Fits an ANOVA kernel to results: L-BFGS seeks the posterior mode of its hyperparameters, under
// the restricted likelihood of core/model/likelihood.h.
#pragma once

#include <Eigen/Core>
#include <cstdint>

#include "core/importance/model/anova_kernel.h"

namespace natgrad::importance {

enum class Noise : uint8_t {
  kNone,      // The model must reproduce each result.
  kUnlikely,  // The user expects none, but results may be rounded or rough.
  kExpected,
};

struct AnovaFitSettings {
  Smoothness smoothness = Smoothness::kSmooth;
  bool warped = false;  // Whether to learn a warp of the values.
  Noise noise = Noise::kUnlikely;
  double width = 1;     // Of the region of interest, as a share of the whole space's.
  int evaluations = 0;  // The most evaluations of the likelihood.
};

// The work of one evaluation of the likelihood, in units of about a nanosecond.
double LikelihoodWork(int results, int coordinates);

AnovaKernel FitAnovaKernel(const Sites& sites, const Eigen::VectorXd& values,
                           const SiteMetric& metric, const AnovaFitSettings& settings);

}  // namespace natgrad::importance
