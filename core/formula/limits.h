// The limits on a formula. docs/reference/formulas.md states them.
#pragma once

namespace natgrad {

// muparser takes fewer than 20,000 characters, and gets two for each token.
inline constexpr int kMaxFormulaBytes = 8'000;

// Of brackets within brackets.
inline constexpr int kMaxFormulaDepth = 100;

// Of numbers and operations, once arrays and named formulas are written out.
inline constexpr int kMaxFormulaSize = 1'000'000;

}  // namespace natgrad
