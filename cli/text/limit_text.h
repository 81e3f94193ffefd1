// Describes the limits that the nearest trial breaks, or that the best trial is close to. The
// nearest trial is the one closest to being feasible, in a session that has no feasible trial.
#pragma once

#include <string>

#include "cli/text/terminal.h"
#include "natgrad/v1/session.pb.h"

namespace natgrad::cli {

// Returns the bound if the value differs from it only by the rounding of a logarithmic scale, as
// 0.010000000000000005 does from 0.01. This is for people: JSON and exports stay exact.
double TidiedAtBound(double value, double bound);

// Such as "trial 17 misses ugb by 18%, +2 more". Empty without a nearest trial.
std::string NearestText(const v1::Progress& progress);

// False for a session that has a front. Its limits are those of one end, and say nothing of the
// rest.
bool HasLimitsToShow(const v1::Session& session);
// The title above the rows of LimitRows, which says whether the limits are broken or binding.
std::string LimitsTitle(const v1::Session& session);
// One row for each of Session.limits, such as {"ugb >= 5e+07", "is 4.1e+07", "misses by 9e+06
// (18%)"}.
Rows LimitRows(const v1::Session& session);
// Prints the title and the rows after a blank line, unless there is nothing to say.
void PrintLimits(const v1::Session& session);

}  // namespace natgrad::cli
