// CMA-ES as a Strategy: a Gaussian with a full covariance matrix, adapted by CmaUpdate.
#pragma once

#include "core/gaussian/strategy.h"

namespace natgrad {

// With `active`, bad samples shrink the covariance along their steps. With `diagonal`, the scale of
// each coordinate is also learned separately (diagonal_update.h).
StrategyFactory CmaStrategy(bool active = true, bool diagonal = true);

}  // namespace natgrad
