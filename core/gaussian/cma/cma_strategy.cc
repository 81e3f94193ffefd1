#include "core/gaussian/cma/cma_strategy.h"

#include "core/gaussian/cma/cma_update.h"
#include "core/gaussian/composed_strategy.h"

namespace natgrad {

StrategyFactory CmaStrategy(bool active, bool diagonal) {
  return Compose<Gaussian, CmaUpdate>(active, diagonal);
}

}  // namespace natgrad
