// The values that one variable takes in a region, before any rule.
#pragma once

#include "core/space/variable.h"

namespace natgrad::importance {

class VariableRange {
 public:
  // All of the variable's values.
  explicit VariableRange(Variable variable);

  // The values within `reach` times the variable's usual range of `center`, on its own scale. Those
  // of a discrete variable include the neighbouring levels. But a choice, or a variable with only
  // two values, has no small change, and stays at `center`.
  VariableRange(Variable variable, double center, double reach);

  double lower() const { return lower_; }
  double upper() const { return upper_; }

  // A uniform number from (0, 1) gives a uniform value. The map does not decrease.
  double FromUnit(double unit) const;

 private:
  Variable variable_;
  double lower_;
  double upper_;
};

// Four times Variable::scale, on the variable's own scale. It is the distance between the bounds,
// unless those are missing or loose, or the user gave a scale.
inline double UsualRange(const Variable& variable) { return 4 * variable.scale(); }

}  // namespace natgrad::importance
