#include "core/formula/needed_input.h"

#include <vector>

namespace natgrad {

// A formula may read inputs in a branch that is not taken here. So the absent ones are supplied one
// after another, and the one that at last gives the formula a value is needed.
std::optional<int> FindNeededInput(const Formula& formula, FormulaValues values,
                                   absl::FunctionRef<bool(int input)> is_candidate) {
  if (formula.Evaluate(values)) return std::nullopt;
  std::vector<bool> absent = *values.absent;
  for (const int input : formula.inputs()) {
    if (!absent[input] || !is_candidate(input)) continue;
    absent[input] = false;
    if (formula.Evaluate({values.numbers, &absent})) return input;
  }
  return std::nullopt;
}

}  // namespace natgrad
