// Whether one comparison of a rule holds, given that numbers are rounded.
#pragma once

#include <cstdint>
#include <string>

#include "core/formula/formula.h"
#include "core/space/space.h"

namespace natgrad {

// Large whole numbers must be compared exactly, so the error that is forgiven between discrete
// variables stays below this, until the terms are too large for a double to count in ones.
inline constexpr double kMaxDiscreteResidue = 1e-6;

// Where a point comes from.
enum class PointSource : uint8_t {
  kComputed,  // Made by the search, which keeps continuous inequalities exactly.
  kTyped,     // Given in decimals. An equality's numbers may also have been rounded.
};

bool ReadsContinuous(const Formula& formula, const Space& box);

// A comparison that needs an absent variable does not apply, and so holds.
bool ComparisonHolds(const Comparison& comparison, const Space& box, FormulaValues values,
                     PointSource source);

// Whether a comparison that does not hold misses by no more than rounding its numbers explains.
bool RoundingExplainsMiss(const Comparison& comparison, const Space& box, FormulaValues values);

// Returns the words that follow the text of a broken rule in a message, such as " by 0.05". They
// are empty if the comparison has no measure of nearness.
std::string DescribeMiss(const Comparison& comparison, const Space& box, FormulaValues values);

}  // namespace natgrad
