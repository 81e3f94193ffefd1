#pragma once

#include <memory>

#include "core/optimizer.h"

namespace natgrad {

// Takes the result of a ticket that is not in flight, such as one that was withdrawn, and gives it
// to `inner` as an imported result. So `inner` observes only points that it has in flight.
std::unique_ptr<Optimizer> WithLateResults(std::unique_ptr<Optimizer> inner);

}  // namespace natgrad
