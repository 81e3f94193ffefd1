#pragma once

#include <compare>
#include <span>
#include <utility>
#include <vector>

namespace natgrad {

// A column of the relaxation, which stands for the mean of a monomial, and a whole factor.
using ColumnFactor = std::pair<int, int>;

// The sum of factor * z[column] is at least `least`. It holds at every point of the search space.
struct Inequality {
  auto operator<=>(const Inequality&) const = default;

  // By how much the point falls short.
  double Violation(std::span<const double> point) const;

  std::vector<ColumnFactor> entries;  // By rising column.
  int least = 0;
};

// Smaller violations are within the solver's tolerance, or not worth a row.
inline constexpr double kLeastViolation = 1e-4;

// Monomials whose product is 1 cannot all take signs whose product is -1. Each factor is that sign.
Inequality ParityInequality(std::vector<ColumnFactor> signs);

}  // namespace natgrad
