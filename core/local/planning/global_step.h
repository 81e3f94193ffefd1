// A step that looks for a better basin, on models of results from everywhere. It goes where the
// objective may well be low and the limits may well hold.
#pragma once

#include <span>

#include "core/local/planning/learned_kernels.h"
#include "core/local/planning/step_context.h"

namespace natgrad {

// The anchor of the context's coordinates is the best result.
Step PlanGlobalStep(const StepContext& context, std::span<const Finding* const> best_first,
                    LearnedKernels& kernels);

}  // namespace natgrad
