// "Scouts" are random points around the center of a descent. They occupy spare workers, change
// discrete variables, and find the way off a saddle, a plateau or a region where evaluations fail.
#pragma once

#include "core/local/descent/chart.h"
#include "core/support/random.h"

namespace natgrad {

// Returns a point in which either one or two discrete variables have changed, or else all
// continuous coordinates. The length of a continuous step is log-uniform between `shortest` and
// `longest`.
Point Scout(const Space& space, const Chart& chart, double shortest, double longest,
            Random& random);

// How many scouts must find nothing better before a descent ends.
int ScoutsPerRound(const Chart& chart);

}  // namespace natgrad
