// The gradient of one update of `sngd`: which results, values and statistics enter it, and how well
// the regression behind it predicts.
#pragma once

#include <vector>

#include "core/boolean/sngd/recent_results.h"
#include "core/boolean/sngd/settings.h"
#include "core/distribution.h"
#include "core/support/archive.h"
#include "core/support/paced_job.h"

namespace natgrad {

struct SngdGradient {
  // The one that follows this, now that `recent` has gained a batch.
  SngdGradient Next(const SngdSettings& settings, const RecentResults& recent,
                    WorkMeter& meter) const;

  void Transfer(Archive& archive);

  // Of the expected target, with a term for each statistic.
  Polynomial direction;
  // The same in the units of the results. Without terms if the gradient is no regression.
  LearnedModel regression;
  // The support of forward selection, from which the statistics derive.
  std::vector<Monomial> selected;
  // From 0 to 1: how well the latest regressions have ranked results that they had not seen.
  double trust = 0;
};

}  // namespace natgrad
