// Turns a condition into numbers that say how far it is from holding.
#pragma once

#include <vector>

#include "core/formula/expression.h"
#include "core/formula/formula.h"

namespace natgrad::formula {

struct ComparedExpression {
  Expression excess;
  Comparison::Relation relation = Comparison::Relation::kAtMost;
};

// See Formula::Comparisons.
std::vector<ComparedExpression> Comparisons(const Expression& condition);

}  // namespace natgrad::formula
