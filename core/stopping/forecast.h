// Predicts a running trial's final value from the finished runs whose curves began most like it.
#pragma once

#include <optional>

#include "core/stopping/curve.h"
#include "core/stopping/finished_runs.h"

namespace natgrad::stopping {

struct Forecast {
  // Of ending below FinishedRuns::Bar. Early in a run it errs on the high side.
  double chance_of_winning = 1;
  // The median final value, given that the trial does not beat the best. It may overflow.
  double losing_value = 0;
  // Whether the finished runs show that curves predict final values by this step.
  bool trusted = false;
};

// Nothing unless a finished run is feasible, and several have gone beyond the curve's last knot.
std::optional<Forecast> MakeForecast(const Curve& curve, const FinishedRuns& finished);

}  // namespace natgrad::stopping
