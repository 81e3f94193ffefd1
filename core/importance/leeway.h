// Finds how far one variable may move from a trial. Rules are evaluated, and limits are predicted.
#pragma once

#include "core/importance/findings.h"
#include "core/importance/region/inputs.h"
#include "core/importance/surroundings.h"

namespace natgrad::importance {

// `input` is a single ordered variable. Up to each end, the models are sure that the limits hold.
Leeway FindLeeway(const Surroundings& around, const Input& input);

// The leeway of a variable that `rule` ties to others, so that it cannot move at all.
Leeway NoLeeway(const Surroundings& around, int position, const std::string& rule);

}  // namespace natgrad::importance
