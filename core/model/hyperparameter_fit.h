// Fits the hyperparameters of a Gaussian process by a few L-BFGS steps toward their posterior mode.
// Each fit starts where the last one ended. The results change little from one fit to the next, so
// the steps add up.
#pragma once

#include "core/model/kernel.h"
#include "core/model/training_set.h"

namespace natgrad {

struct FitSettings {
  bool noisy = false;  // Whether the user expects noise, so that a large nugget is no surprise.
  bool warped = true;  // Whether to learn a warp.
  bool full_metric = true;  // Whether the metric may have entries off its diagonal.
  bool residuals = false;   // Whether the outputs are a fit's residuals, which are nearly linear.
  int evaluations = 0;      // The most evaluations of the likelihood that the fit may spend.
};

// Makes `hyperparameters` valid for these results without fitting them. Before the first fit they
// are set to the prior's mode. Later they are kept, with the warp converted to the outputs' new
// units.
void CarryOver(const TrainingInputs& inputs, const TrainingOutputs& outputs,
               const FitSettings& settings, Hyperparameters& hyperparameters);

// Improves `hyperparameters`, which CarryOver must have prepared for the same results.
void FitHyperparameters(const TrainingInputs& inputs, const TrainingOutputs& outputs,
                        const FitSettings& settings, Hyperparameters& hyperparameters);

}  // namespace natgrad
