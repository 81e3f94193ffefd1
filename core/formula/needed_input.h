// Finds the absent input for want of which a formula has no value.
#pragma once

#include <optional>

#include "absl/functional/function_ref.h"
#include "core/formula/formula.h"

namespace natgrad {

// Returns a needed one of the absent inputs that `is_candidate` accepts. Returns nothing if the
// formula has a value, or would have none even with all candidates. `values.absent` must be set.
std::optional<int> FindNeededInput(const Formula& formula, FormulaValues values,
                                   absl::FunctionRef<bool(int input)> is_candidate);

}  // namespace natgrad
