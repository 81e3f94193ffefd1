// Independent variables with a probability for each level. Two levels make a Bernoulli variable.
// The order of the levels plays no part.
#pragma once

#include "absl/status/statusor.h"
#include "core/igo/family.h"
#include "core/option_reader.h"

namespace natgrad {

inline constexpr int kMaxCategoricalLevels = 100;

// Reads the option "margin". Refuses a space with a variable of too many levels.
absl::StatusOr<IgoFamilyPlan> PlanCategoricalFamily(const Space& space, OptionReader& options);

}  // namespace natgrad
