// Random points around a descent. They occupy spare workers, change discrete variables, and find
// the way off a saddle, a plateau or a region that fails.
#pragma once

#include "core/local/descent/chart.h"
#include "core/support/random.h"

namespace natgrad {

// Either one or two discrete variables change, or else all coordinates, by a step whose length is
// uniform in its logarithm between `shortest` and `longest`.
Point Scout(const Space& space, const Chart& chart, double shortest, double longest,
            Random& random);

// How many scouts must find nothing better before a descent ends.
int ScoutsPerRound(const Chart& chart);

}  // namespace natgrad
