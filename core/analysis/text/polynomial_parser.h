// Polynomials as people type them, such as "x1 + 2 x2 + 3 x1 x2". docs/reference/analysis.md has
// the rules.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "core/analysis/text/typed_variables.h"
#include "core/boolean/polynomial.h"

namespace natgrad {

inline constexpr size_t kMaxPolynomialBytes = size_t{1} << 20U;
inline constexpr int kMaxTypedOrder = 64;
inline constexpr double kMaxTypedCoefficient = 1e100;

struct TypedPolynomial {
  std::vector<TypedVariable> variables;
  // The simplified polynomial in spins. Spin i is variable i, or 2 b - 1 if that variable is a bit
  // b.
  Polynomial polynomial;
};

// An error gives the line and the column.
absl::StatusOr<TypedPolynomial> ParsePolynomial(std::string_view text);

}  // namespace natgrad
