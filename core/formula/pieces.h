// Writes an expression as the greatest of several that have fewer kinks.
#pragma once

#include <cstdint>
#include <vector>

#include "core/formula/expression.h"
#include "core/formula/limits.h"

namespace natgrad::formula {

// How many nodes one call of Formula::Pieces or Formula::Comparisons may write.
inline constexpr int64_t kSplittingBudget = kMaxFormulaSize;

struct Split {
  std::vector<Expression> pieces;
  // False if the limit or the budget has left a kink in a piece.
  bool is_complete = true;
};

// Returns at most `limit` pieces, but at least one. Takes the nodes that it writes from `budget`.
Split SplitAtKinks(const Expression& expression, int limit, int64_t& budget);

}  // namespace natgrad::formula
