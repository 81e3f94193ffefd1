#pragma once

#include "core/gaussian/strategy.h"

namespace natgrad {

// CMA-ES with a full covariance matrix. Unless `active`, bad samples do not shrink it.
StrategyFactory CmaStrategy(bool active = true);

}  // namespace natgrad
