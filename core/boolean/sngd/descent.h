// One step theta <- theta - length * gradient of `sngd`, as a function of its input alone.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "core/boolean/sngd/gradient.h"
#include "core/boolean/sngd/recent_results.h"
#include "core/boolean/sngd/settings.h"
#include "core/boolean/sngd/spin_model.h"
#include "core/support/archive.h"
#include "core/support/paced_job.h"
#include "core/support/random.h"

namespace natgrad {

struct SngdState {
  // Uniform, but for a lean toward the spins of `guess` that are not zero.
  static SngdState Start(const SpinVector& guess);

  // After `recent` has gained a batch.
  SngdState Next(const SngdSettings& settings, const RecentResults& recent, Random random,
                 WorkMeter& meter) const;

  std::unique_ptr<SpinModel> MakeModel(const SngdSettings& settings) const;

  void Transfer(Archive& archive) { archive(theta, mode, pool, gradient, steps); }

  Polynomial theta;
  SpinVector mode;
  std::vector<SpinVector> pool;  // Where chains start.
  SngdGradient gradient;         // Of the last step.
  int64_t steps = 0;
};

}  // namespace natgrad
