// Compresses the residuals of a large calibration, which bounds the cost of modelling them.
#pragma once

#include <span>
#include <vector>

namespace natgrad {

inline constexpr int kMaxModelledResiduals = 512;

// Returns the residuals themselves if there are at most kMaxModelledResiduals, and otherwise that
// many sums of them with random signs: the count sketch of Clarkson and Woodruff (STOC 2013). The
// map is linear and always the same, and it keeps the sum of squares to within about a tenth.
std::vector<double> SketchResiduals(std::span<const double> residuals);

}  // namespace natgrad
