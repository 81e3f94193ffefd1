// The gradient of one update of "sngd". It decides which results, targets and statistics enter the
// estimate, and tracks how well the regression behind it predicts.
#pragma once

#include <vector>

#include "core/boolean/sngd/recent_results.h"
#include "core/boolean/sngd/settings.h"
#include "core/distribution.h"
#include "core/support/archive.h"
#include "core/support/paced_job.h"

namespace natgrad {

struct SngdGradient {
  // The gradient of the next update, now that `recent` has gained a batch.
  SngdGradient Next(const SngdSettings& settings, const RecentResults& recent,
                    WorkMeter& meter) const;

  void Transfer(Archive& archive);

  // The gradient of the expected target (shaped_values.h), with a term for each statistic.
  Polynomial direction;
  // The same polynomial in the units of the results. It has no terms if the gradient is not a
  // regression.
  LearnedModel regression;
  // The monomials that forward selection chose, from which the statistics derive.
  std::vector<Monomial> selected;
  // From 0 to 1: how well the latest regressions have ranked results that they had not seen.
  double trust = 0;
};

}  // namespace natgrad
