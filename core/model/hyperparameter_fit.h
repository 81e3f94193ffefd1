// Learns hyperparameters: a few steps towards their most probable values, from where the last fit
// ended. Results change little from one fit to the next, so the steps add up.
#pragma once

#include "core/model/kernel.h"
#include "core/model/training_set.h"

namespace natgrad {

struct FitSettings {
  bool noisy = false;      // Whether the user expects noise, so that a large nugget is no surprise.
  bool warped = true;      // Whether to learn a warp.
  bool slanted = true;     // Whether the metric may have entries off its diagonal.
  bool residuals = false;  // Whether the outputs are a fit's residuals, which are nearly linear.
  int evaluations = 0;     // Of the likelihood.
};

// Makes hyperparameters valid for these results without fitting them: the first ones if there are
// none yet, and otherwise the same ones with the warp in the outputs' new units.
void CarryOver(const TrainingInputs& inputs, const TrainingOutputs& outputs,
               const FitSettings& settings, Hyperparameters& hyperparameters);

// After CarryOver.
void FitHyperparameters(const TrainingInputs& inputs, const TrainingOutputs& outputs,
                        const FitSettings& settings, Hyperparameters& hyperparameters);

}  // namespace natgrad
