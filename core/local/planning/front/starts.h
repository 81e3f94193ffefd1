// Random points from which a step may begin its search for the greatest gain. The gain has a local
// maximum in every gap of the front, so most of them lie between members or near one.
#pragma once

#include "core/local/planning/front/known_front.h"
#include "core/local/planning/steps/step_space.h"
#include "core/support/random.h"

namespace natgrad {

// Returns an allowed point. It uses only the first `member_count` members of the front, and
// mutates them by about `reach` at most.
Point DrawStart(const KnownFront& front, int member_count, double reach,
                const StepSpace& coordinates, Random& random);

// Returns an allowed point that is like `member`, but for one or a few variables that are drawn
// anew from their whole range.
Point DrawLeap(Point member, const StepSpace& coordinates, Random& random);

}  // namespace natgrad
