// Steps around a calibration's best fit, from which its error bars are computed.
//
// A search that has converged has its latest results so close together that their residuals differ
// by rounding alone, and its earlier ones too far away for slopes. So it takes two more steps along
// each axis of the error ellipsoid, one to either side.
#pragma once

#include <optional>

#include "core/local/planning/learned_kernels.h"
#include "core/local/planning/step_context.h"
#include "core/local/planning/trust_region.h"

namespace natgrad {

class SlopeSurvey {
 public:
  // Nothing while the region is still gaining, or if a fit about as good has been surveyed. The
  // anchor of the context's coordinates is the region's.
  std::optional<Step> Next(const StepContext& context, const TrustRegion& region,
                           LearnedKernels& kernels);

  void Transfer(Archive& archive) { archive(surveyed_value_, steps_left_); }

 private:
  double surveyed_value_ = kInfinity;
  int steps_left_ = 0;
};

}  // namespace natgrad
