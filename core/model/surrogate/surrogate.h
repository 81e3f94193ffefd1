// Saves evaluations by giving an optimizer predicted results in place of true ones, as in
// lq-CMA-ES: N. Hansen, "A Global Surrogate Assisted CMA-ES" (GECCO 2019).
//
// The points of a generation are handed out in the order of their predictions, best first. At times
// the model's own optimum goes before them. As soon as the model ranks the latest results well, the
// optimizer gets predictions for the whole generation, including its points in flight. The results
// of those points then improve the model for later generations. While the model ranks badly, the
// optimizer gets the true results.
#pragma once

#include <memory>

#include "core/optimizer.h"
#include "core/space/space.h"

namespace natgrad {

// Whether the space has few enough coordinates (kMaxModelDimension), and is not Boolean.
bool SuitsSurrogate(const Space& space);

// `inner` must return a point from every Propose until it has converged, and must learn from the
// ranks of results within a generation.
std::unique_ptr<Optimizer> WithSurrogate(std::unique_ptr<Optimizer> inner, const Space& space);

}  // namespace natgrad
