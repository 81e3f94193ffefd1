// Predicts a metric and its limits on a grid of two variables, with the others as at a trial.
#pragma once

#include <vector>

#include "core/importance/findings.h"
#include "core/importance/surroundings.h"

namespace natgrad::importance {

struct ContourVariable {
  Axis axis;
  std::vector<int> rule_parts;  // See Input::rule_parts.
};

// The model's values times `scale` are the metric's.
Contour PredictContour(const Surroundings& around, const RegionModel& model, double scale,
                       const ContourVariable& x, const ContourVariable& y);

}  // namespace natgrad::importance
