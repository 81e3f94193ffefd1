// The family that "igo" uses on a discrete space: independent variables, each with a probability
// for each of its levels. With two levels this is the Bernoulli family. The order of the levels
// plays no part.
#pragma once

#include "core/igo/family.h"
#include "core/support/option_reader.h"

namespace natgrad {

// A variable with more levels is better served by a Gaussian, which uses their order. The threshold
// is not tuned.
inline constexpr int kMaxCategoricalLevels = 100;

// Whether every variable is discrete and has at most kMaxCategoricalLevels levels.
bool IsCategorical(const Space& space);

// `space` must be categorical. Reads the option "margin": the least probability that a variable
// differs from its most likely level.
IgoFamilyPlan PlanCategoricalFamily(const Space& space, OptionReader& options);

}  // namespace natgrad
