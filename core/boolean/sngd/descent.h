// The state of "sngd", and its update theta <- theta - length * gradient. An update depends on
// nothing but its input, so it can run on another thread and be repeated after a restore.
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
  // The first distribution. It is uniform, except that it leans toward the spins of `guess` that
  // are not zero.
  static SngdState Start(const SpinVector& guess);

  // The state after one update, once `recent` has gained a batch.
  SngdState Next(const SngdSettings& settings, const RecentResults& recent, Random random,
                 WorkMeter& meter) const;

  std::unique_ptr<SpinModel> MakeModel(const SngdSettings& settings) const;

  void Transfer(Archive& archive) { archive(theta, mode, pool, gradient, steps); }

  Polynomial theta;
  SpinVector mode;               // The most likely point that was found.
  std::vector<SpinVector> pool;  // The points from which Gibbs chains start.
  SngdGradient gradient;         // The gradient of the last step.
  int64_t steps = 0;
};

}  // namespace natgrad
