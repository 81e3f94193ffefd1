// Broken and binding limits in words.
#pragma once

#include <string>

#include "cli/text/terminal.h"
#include "natgrad/v1/session.pb.h"

namespace natgrad::cli {

// Such as "trial 17 misses ugb by 18%, +2 more". Empty without a nearest trial.
std::string NearestText(const v1::Progress& progress);

// What Session.limits holds, to stand above its rows.
std::string LimitsTitle(const v1::Session& session);
// One for each of Session.limits, such as {"ugb >= 5e+07", "is 4.1e+07", "misses by 9e+06 (18%)"}.
Rows LimitRows(const v1::Session& session);
// Both after a blank line, unless there is nothing to say.
void PrintLimits(const v1::Session& session);

}  // namespace natgrad::cli
