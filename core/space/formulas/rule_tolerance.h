// Whether one comparison of a rule holds, given that numbers are rounded.
#pragma once

#include <cstdint>

#include "core/formula/formula.h"
#include "core/space/space.h"

namespace natgrad {

// Large whole numbers must be compared exactly, so the error that is forgiven between discrete
// variables stays below this, until the terms are too large for a double to count in ones.
inline constexpr double kMaxDiscreteResidue = 1e-6;

// The rounding that a point's numbers may have undergone.
enum class PointSource : uint8_t {
  kComputed,  // Only that of floating-point arithmetic.
  kTyped,     // The continuous variables may have been written with five significant digits.
};

bool ReadsContinuous(const Formula& formula, const Space& box);

// A comparison that needs an absent variable does not apply, and so holds.
bool ComparisonHolds(const Comparison& comparison, const Space& box, FormulaValues values,
                     PointSource source);

}  // namespace natgrad
