// A step within a trust region, on models of the results nearest to its anchor.
//
// The usual step is a descent, to the models' optimum. If a point in flight will already tell what
// lies there, the step is a probe instead: it goes where a result helps the next descent most.
#pragma once

#include "core/local/planning/learned_kernels.h"
#include "core/local/planning/step_context.h"
#include "core/local/planning/trust_region.h"

namespace natgrad {

// The anchor of the context's coordinates is the region's. The region learns from the models when
// its radius is too small for the roughness, and when they expect no gain above `tolerance`.
Step PlanLocalStep(const StepContext& context, TrustRegion& region, double tolerance,
                   LearnedKernels& kernels);

}  // namespace natgrad
