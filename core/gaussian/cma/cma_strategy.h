#pragma once

#include "core/gaussian/strategy.h"

namespace natgrad {

// CMA-ES with a full covariance matrix. Unless `active`, bad samples do not shrink it. With
// `diagonal`, the scales of the coordinates also learn on their own (diagonal_update.h).
StrategyFactory CmaStrategy(bool active = true, bool diagonal = true);

}  // namespace natgrad
