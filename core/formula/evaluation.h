// The value and the derivatives of an expression. Formula's methods of the same names describe
// them.
#pragma once

#include <optional>
#include <vector>

#include "core/formula/expression.h"
#include "core/formula/formula.h"

namespace natgrad::formula {

std::optional<double> Evaluate(const Expression& expression, FormulaValues inputs);

std::optional<double> Differentiate(const Expression& expression, FormulaValues inputs,
                                    std::vector<double>& slopes);

std::optional<LinearForm> Linear(const Expression& expression);

}  // namespace natgrad::formula
