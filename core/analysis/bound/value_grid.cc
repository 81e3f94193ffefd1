#include "core/analysis/bound/value_grid.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "core/boolean/exact/walsh.h"

namespace natgrad {
namespace {

// The finest unit that is recognized, as a share of the largest coefficient.
constexpr double kFinestUnit = 1e-6;
// Bounds the work of GridSpacing.
constexpr size_t kMaxFactors = 400'000;

// Euclid's algorithm, in which what is finer than kFinestUnit counts as zero.
double CommonUnit(const Polynomial& polynomial) {
  double largest = 0;
  for (const Term& term : polynomial) largest = std::max(largest, std::abs(term.coefficient));
  double unit = largest;
  for (const Term& term : polynomial) {
    for (double rest = std::abs(term.coefficient); rest > kFinestUnit * largest;) {
      rest = std::abs(std::remainder(std::exchange(unit, rest), rest));
    }
    unit = largest / std::round(largest / unit);
  }
  return unit;
}

// The greatest number that divides all differences of values. Written in bits, by x = 1 - 2 b, a
// polynomial's values and its coefficients are whole combinations of each other.
int64_t GridSpacing(const Polynomial& whole) {
  double factor_count = 0;
  for (const Term& term : whole) factor_count += std::exp2(term.monomial.size());
  if (factor_count > kMaxFactors) return 2;  // A flip changes the value by twice some coefficients.
  absl::flat_hash_map<Monomial, int64_t> in_bits;
  for (const Term& term : whole) {
    for (const Monomial& factor : FactorsOf(term.monomial)) {
      if (!factor.empty()) in_bits[factor] += std::ldexp(term.coefficient, factor.size());
    }
  }
  int64_t spacing = 0;
  for (const auto& [factor, coefficient] : in_bits) spacing = std::gcd(spacing, coefficient);
  return spacing;
}

}  // namespace

double RaiseToValueGrid(const Polynomial& polynomial, double bound) {
  const double unit = CommonUnit(polynomial);
  Polynomial whole = polynomial;
  double at_ones = 0;
  double deviation = 0;  // The most by which the polynomial differs from unit * whole.
  for (Term& term : whole) {
    const double multiple = std::round(term.coefficient / unit);
    deviation += std::abs(std::fma(multiple, unit, -term.coefficient));
    at_ones += term.coefficient = multiple;
  }
  const double spacing = GridSpacing(whole);
  // Far more than the rounding error of a few operations on numbers below 1e11.
  constexpr double kSlack = 1e-3;
  const double steps = std::ceil(((bound - deviation) / unit - at_ones) / spacing - kSlack);
  const double multiple = at_ones + steps * spacing;
  const double raised = multiple * unit;
  const double error = deviation + std::abs(std::fma(multiple, unit, -raised));
  return std::max(bound, error == 0 ? raised : std::nextafter(raised - 2 * error, -HUGE_VAL));
}

}  // namespace natgrad
