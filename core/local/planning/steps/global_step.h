// A step that looks for a better basin, on models of results from the whole space. It minimizes a
// lower confidence bound of the objective, subject to optimistic bounds of the constraints.
#pragma once

#include <span>

#include "core/local/planning/models/learned_kernels.h"
#include "core/local/planning/steps/step_context.h"

namespace natgrad {

// The anchor of the context's coordinates is the best result.
Step PlanGlobalStep(const StepContext& context, std::span<const StepResult* const> best_first,
                    LearnedKernels& kernels);

}  // namespace natgrad
