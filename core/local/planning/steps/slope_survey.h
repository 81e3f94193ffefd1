// Steps around a calibration's best fit, from which its error bars are computed.
//
// When a search has converged, its latest results are so close together that their residuals differ
// by rounding alone, and its earlier results are too far away to give slopes. So the survey takes
// two more steps along each axis of the error ellipsoid, one to either side.
#pragma once

#include <optional>

#include "core/local/planning/models/learned_kernels.h"
#include "core/local/planning/steps/step_context.h"
#include "core/local/planning/trust_region.h"

namespace natgrad {

class SlopeSurvey {
 public:
  // Returns the next step of the survey. Returns nothing while the region is still gaining, or if a
  // fit about as good has been surveyed. The context's coordinates must be anchored at the region's
  // anchor.
  std::optional<Step> Next(const StepContext& context, const TrustRegion& region,
                           LearnedKernels& kernels);

  void Transfer(Archive& archive) { archive(surveyed_value_, steps_left_); }

 private:
  double surveyed_value_ = kInfinity;
  int steps_left_ = 0;
};

}  // namespace natgrad
