// The linear inequalities of the relaxation (relaxation.h).
#pragma once

#include <compare>
#include <span>
#include <utility>
#include <vector>

namespace natgrad {

// A column of the relaxation, which stands for the mean of a monomial, and its integer coefficient.
using ColumnFactor = std::pair<int, int>;

// The sum of factor * z[column] is at least `least`. It holds at every point of the search space.
struct Inequality {
  auto operator<=>(const Inequality&) const = default;

  // By how much the point falls short of `least`. It is negative if the inequality is slack.
  double Violation(std::span<const double> point) const;

  std::vector<ColumnFactor> entries;  // By rising column.
  int least = 0;
};

// Smaller violations are within the solver's tolerance, or not worth a row.
inline constexpr double kLeastViolation = 1e-4;

// Takes monomials whose product is 1, each with a sign, where the signs' product is -1. Returns the
// inequality which says that the monomials cannot all take those signs.
Inequality ParityInequality(std::vector<ColumnFactor> signs);

}  // namespace natgrad
