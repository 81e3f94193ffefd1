// The shares of a mixture: their bounds, and their values as users give them.
#pragma once

#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "core/space/variable.h"

namespace natgrad {

inline constexpr int kMaxShares = 1'000;

// Returns a variable for each share, with its bounds tightened to what the other shares leave it.
// Refuses bounds that cannot sum to 1, in the field "mixture.lower" or "mixture.upper".
absl::StatusOr<std::vector<Variable>> ShareVariables(std::span<const double> lower,
                                                     std::span<const double> upper);

// Returns the shares that `values` stand for, of which there must be the right count. Shares that
// sum to 1 stay bit for bit, ones that were rounded to a few digits are normalized, and any others
// are refused.
absl::StatusOr<std::vector<double>> AdmitShares(std::span<const Variable> shares,
                                                std::span<const double> values);

// Moves values that lie within their bounds until they sum to 1. A share on a bound stays there if
// the others can make up the difference.
void NormalizeShares(std::span<const Variable> shares, std::span<double> values);

}  // namespace natgrad
