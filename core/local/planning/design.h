// Points for when there are too few results to fit a model to.
#pragma once

#include "core/local/planning/box.h"
#include "core/local/planning/evidence.h"

namespace natgrad {

// Of a few samples from the box, the one farthest from every result and every point in flight.
Point SpreadInBox(const Box& box, const ModelCoordinates& coordinates, const Evidence& evidence,
                  Random& random);

// The first guesses, and the middle of the range for a variable that has none.
Point MiddleOfSpace(const Space& space, Random& random);

}  // namespace natgrad
