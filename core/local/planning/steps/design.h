// The initial design: points for when there are too few results to fit a model to.
#pragma once

#include "core/local/planning/evidence.h"
#include "core/local/planning/steps/box.h"

namespace natgrad {

// Draws a few samples from the box, and returns the one that is farthest from the anchor, the
// latest results and the points in flight.
Point SpreadInBox(const Box& box, const StepSpace& coordinates, const Evidence& evidence,
                  Random& random);

}  // namespace natgrad
