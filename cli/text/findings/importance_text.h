// Which parameters matter for a metric, and how far each may move, as tables.
#pragma once

#include "natgrad/v1/importance.pb.h"
#include "natgrad/v1/trial.pb.h"

namespace natgrad::cli {

// Each of these two prints the effects with the model's quality, or else why there are none.
void PrintWholeEffects(const v1::Importance& importance);
void PrintNearEffects(const v1::Importance& importance);

// Prints how far each parameter may move from `trial`, or why that is not known. Prints nothing for
// a session without limits.
void PrintLeeways(const v1::Importance& importance, const v1::Trial& trial);

}  // namespace natgrad::cli
