// A wrapper that accepts a result whose ticket is no longer in flight, as when a worker reports
// after its trial was withdrawn.
#pragma once

#include <memory>

#include "core/optimizer.h"

namespace natgrad {

// Gives such a result to `inner` as an imported one, so that `inner` observes only points that it
// has in flight.
std::unique_ptr<Optimizer> WithLateResults(std::unique_ptr<Optimizer> inner);

}  // namespace natgrad
