#pragma once

#include "core/boolean/polynomial.h"

namespace natgrad {

// If the coefficients are nearly whole multiples of one unit, the values lie near a grid, and a
// lower bound rises to its next point. Otherwise returns `bound`. The polynomial has no constant.
double RaiseToValueGrid(const Polynomial& polynomial, double bound);

}  // namespace natgrad
