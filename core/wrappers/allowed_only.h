// A wrapper that lets only allowed points pass, in either direction.
#pragma once

#include <memory>

#include "core/optimizer.h"
#include "core/problem.h"

namespace natgrad {

// Replaces each proposed point that is not allowed, and the described center, by the nearest
// allowed one. `inner` gets the result under the point that was evaluated, so a model is never told
// a wrong value. An imported point is made canonical, and is ignored if it breaks a rule by more
// than the tolerance for points from outside. Without Problem::allowed, this returns `inner`
// itself.
std::unique_ptr<Optimizer> WithAllowedOnly(std::unique_ptr<Optimizer> inner,
                                           const Problem& problem);

// As AllowedPoints::Nearest, with random choices that depend only on the point's discrete values.
// So a search finds the same levels behind a point each time, and behind its continuous neighbours.
Point RepeatablyNearest(const AllowedPoints& allowed, const Space& space, Point point);

}  // namespace natgrad
