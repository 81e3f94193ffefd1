// A step within a trust region, on models of the results nearest to its anchor.
//
// The usual step is a "descent", to the models' optimum. If a point in flight is already close to
// that optimum, the step is a "probe" instead: it goes where a result helps the next descent most.
#pragma once

#include "core/local/planning/models/learned_kernels.h"
#include "core/local/planning/steps/step_context.h"
#include "core/local/planning/trust_region.h"

namespace natgrad {

// The context's coordinates must be anchored at the region's anchor. The call widens the region if
// it is too small for the outputs' roughness, and adds stalls to it if the models expect no gain
// above `tolerance`.
Step PlanLocalStep(const StepContext& context, TrustRegion& region, double tolerance,
                   LearnedKernels& kernels);

}  // namespace natgrad
