// Interval arithmetic on an expression.
#pragma once

#include <span>

#include "core/formula/expression.h"
#include "core/formula/formula.h"

namespace natgrad::formula {

// See Formula::Range.
Interval Range(const Expression& expression, std::span<const Interval> inputs);

}  // namespace natgrad::formula
