// Strengthens a lower bound when a polynomial's values lie on a grid.
#pragma once

#include "core/boolean/polynomial.h"

namespace natgrad {

// If the coefficients are nearly whole multiples of one unit, the values lie near a grid, and the
// bound is raised to the grid's next point. Otherwise returns `bound`. The polynomial must have no
// constant.
double RaiseToValueGrid(const Polynomial& polynomial, double bound);

}  // namespace natgrad
