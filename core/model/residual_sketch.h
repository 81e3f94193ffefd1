#pragma once

#include <span>
#include <vector>

namespace natgrad {

inline constexpr int kMaxModelledResiduals = 512;

// The residuals themselves if they are at most kMaxModelledResiduals, and otherwise that many
// signed sums of them: the count sketch of Clarkson and Woodruff (STOC 2013). The map is linear and
// always the same, and it keeps the sum of squares to within about a tenth.
std::vector<double> SketchResiduals(std::span<const double> residuals);

}  // namespace natgrad
