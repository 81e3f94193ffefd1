// Independent variables with a probability for each level. Two levels make a Bernoulli variable.
// The order of the levels plays no part.
#pragma once

#include "core/igo/family.h"
#include "core/support/option_reader.h"

namespace natgrad {

inline constexpr int kMaxCategoricalLevels = 100;

// Whether every variable is discrete, with at most so many levels.
bool IsCategorical(const Space& space);

// For such a space. Reads the option "margin".
IgoFamilyPlan PlanCategoricalFamily(const Space& space, OptionReader& options);

}  // namespace natgrad
