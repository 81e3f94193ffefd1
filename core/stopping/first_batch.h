// Judges a trial by its running rivals, while too few runs have finished for a forecast.
#pragma once

#include <span>

#include "core/stopping/curve.h"

namespace natgrad::stopping {

// Whether the curve is in the worse half of many rivals whose order has settled, and has itself
// levelled off far behind the leader, or is rising away from it. The rivals may include the curve.
// Trials that were `stopped` before count as behind, so that the batch is halved only once.
bool TrailsRivals(const Curve& curve, std::span<const Curve* const> rivals, int stopped);

}  // namespace natgrad::stopping
