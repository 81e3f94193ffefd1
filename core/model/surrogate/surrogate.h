// Saves evaluations by answering an optimizer from a model, as in Hansen's lq-CMA-ES.
//
// The points of a generation are handed out best first, as the model sees them, at times after the
// model's own optimum. As soon as the model ranks the latest results well, it answers for the whole
// generation, for points in flight too. Their results then improve the model for later ones. While
// it ranks badly, the optimizer gets the true results.
#pragma once

#include <memory>

#include "core/optimizer.h"
#include "core/space/space.h"

namespace natgrad {

// Whether the space has few enough coordinates (kMaxModelDimension), and is not Boolean.
bool SuitsSurrogate(const Space& space);

// `inner` answers every Propose until it has converged, and ranks results within generations.
std::unique_ptr<Optimizer> WithSurrogate(std::unique_ptr<Optimizer> inner, const Space& space);

}  // namespace natgrad
