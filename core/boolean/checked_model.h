#pragma once

#include <memory>

#include "core/optimizer.h"

namespace natgrad {

// Wraps a search on spins that learns a model. The model is described as exact only if it holds for
// every result (model_check.h). If it does not hold, the search is told by RefuteModel, at the
// latest before it would stop.
//
// An exact model of values is described until a result contradicts it, even if the search has lost
// it in a restart.
std::unique_ptr<Optimizer> WithCheckedModel(std::unique_ptr<Optimizer> inner, Space space);

}  // namespace natgrad
