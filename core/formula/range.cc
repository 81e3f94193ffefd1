// The intervals contain the values as floating point computes them. Rounding is monotonic, so
// arithmetic on the ends needs no margin. The mathematical library's functions get a small one.
#include "core/formula/range.h"

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <limits>
#include <numbers>
#include <vector>

namespace natgrad::formula {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// The values that a node may have. NaN is tracked because it makes a comparison false.
struct Enclosure {
  double lower = -kInfinity;
  double upper = kInfinity;
  bool may_be_nan = true;

  bool Contains(double value) const { return lower <= value && value <= upper; }
  bool is_point() const { return lower == upper && !may_be_nan; }
  bool is_finite() const { return std::isfinite(lower) && std::isfinite(upper); }
};

constexpr Enclosure kAnything;

Enclosure Hull(std::initializer_list<double> values) {
  if (std::ranges::any_of(values, [](double value) { return std::isnan(value); })) return kAnything;
  return {std::min(values), std::max(values), false};
}

Enclosure Union(Enclosure a, Enclosure b) {
  return {std::min(a.lower, b.lower), std::max(a.upper, b.upper), a.may_be_nan || b.may_be_nan};
}

Enclosure OrNanIf(bool may_be_nan, Enclosure range) {
  range.may_be_nan |= may_be_nan;
  return range;
}

// Allows for an error of a few units in the last place, which never changes a sign.
Enclosure Widened(Enclosure range) {
  constexpr double kMargin = 8 * std::numeric_limits<double>::epsilon();
  range.lower *= range.lower > 0 ? 1 - kMargin : 1 + kMargin;
  range.upper *= range.upper > 0 ? 1 + kMargin : 1 - kMargin;
  return range;
}

Enclosure Magnitude(Enclosure a) {
  return {std::max({a.lower, -a.upper, 0.0}), std::max(-a.lower, a.upper), a.may_be_nan};
}

// For an operation that is monotonic in each operand.
Enclosure AtCorners(Operation operation, Enclosure a, Enclosure b = {0, 0, false}) {
  return OrNanIf(
      a.may_be_nan || b.may_be_nan,
      Hull({Apply(operation, a.lower, b.lower, 0), Apply(operation, a.lower, b.upper, 0),
            Apply(operation, a.upper, b.lower, 0), Apply(operation, a.upper, b.upper, 0)}));
}

// The part of `a` in a function's domain, outside which the function is NaN.
Enclosure InDomain(Enclosure a, double lower, double upper) {
  return {std::clamp(a.lower, lower, upper), std::clamp(a.upper, lower, upper),
          a.may_be_nan || a.lower < lower || a.upper > upper};
}

// Whether `a` may contain `phase` plus a multiple of `period`. The margin covers the rounding.
bool MayContainPhase(Enclosure a, double phase, double period) {
  const double margin = 1e-12 * (1 + Magnitude(a).upper);
  return std::floor((a.upper - phase) / period + margin) >= (a.lower - phase) / period - margin;
}

Enclosure WaveRange(Operation operation, Enclosure a, double peak) {
  if (!a.is_finite()) return {-1, 1, true};
  Enclosure range = Widened(AtCorners(operation, a));
  if (MayContainPhase(a, peak, 2 * std::numbers::pi)) range.upper = 1;
  if (MayContainPhase(a, peak + std::numbers::pi, 2 * std::numbers::pi)) range.lower = -1;
  return range;
}

Enclosure ProductRange(Enclosure a, Enclosure b) {
  const bool zero_meets_infinity =
      (a.Contains(0) && !b.is_finite()) || (b.Contains(0) && !a.is_finite());
  return OrNanIf(zero_meets_infinity, AtCorners(Operation::kMultiply, a, b));
}

Enclosure PowerRange(Enclosure base, Enclosure exponent) {
  // NaN to the power of 0 is 1, and so is 1 to the power of NaN.
  if (base.may_be_nan || exponent.may_be_nan) return kAnything;
  const bool is_whole = exponent.is_point() && exponent.lower == std::floor(exponent.lower);
  if (is_whole && std::fmod(exponent.lower, 2) == 0) {
    return Widened(AtCorners(Operation::kPower, Magnitude(base), exponent));
  }
  // Zero may be -0, whose negative odd powers are -infinity.
  if (base.Contains(0) && exponent.lower < 0) return kAnything;
  if (base.lower >= 0 || (is_whole && exponent.is_finite())) {
    return Widened(AtCorners(Operation::kPower, base, exponent));
  }
  if (!exponent.is_point() || !exponent.is_finite() || !base.is_finite()) return kAnything;
  return Widened(AtCorners(Operation::kPower, InDomain(base, 0, kInfinity), exponent));
}

Enclosure ModuloRange(Enclosure a, Enclosure b) {
  return {std::min(b.lower, 0.0), std::max(b.upper, 0.0),
          a.may_be_nan || b.may_be_nan || !a.is_finite() || b.Contains(0)};
}

Enclosure Truth(bool may_hold, bool may_fail) {
  return {may_fail ? 0.0 : 1.0, may_hold ? 1.0 : 0.0, false};
}

Enclosure OperationRange(Operation operation, Enclosure a, Enclosure b, Enclosure c) {
  using enum Operation;
  const bool any_nan = a.may_be_nan || b.may_be_nan;
  const bool overlap = a.lower <= b.upper && b.lower <= a.upper;
  const bool same_point = a.is_point() && b.is_point() && overlap;
  switch (operation) {
    case kConstant:
    case kInput:
      break;
    case kNegate:
    case kNot:
    case kSign:
    case kFloor:
    case kCeil:
    case kRound:
      return AtCorners(operation, a);
    case kAbs:
      return Magnitude(a);
    case kSqrt:
      return AtCorners(operation, InDomain(a, 0, kInfinity));
    case kLog:
    case kLog2:
    case kLog10:
      return Widened(AtCorners(operation, InDomain(a, 0, kInfinity)));
    case kAsin:
    case kAcos:
      return Widened(AtCorners(operation, InDomain(a, -1, 1)));
    case kExp:
    case kAtan:
    case kSinh:
    case kTanh:
      return Widened(AtCorners(operation, a));
    case kCosh:
      return Widened(AtCorners(operation, Magnitude(a)));
    case kSin:
      return WaveRange(operation, a, std::numbers::pi / 2);
    case kCos:
      return WaveRange(operation, a, 0);
    case kTan:
      if (!a.is_finite() || MayContainPhase(a, std::numbers::pi / 2, std::numbers::pi)) break;
      return Widened(AtCorners(operation, a));
    case kAdd:
    case kSubtract:
    case kMin:
    case kMax:
    case kAnd:
    case kOr:
      return AtCorners(operation, a, b);
    case kExcessOfBoth:
    case kExcessOfEither:
      // Either operand may be the value alone, if the other is absent or NaN.
      return Union(a, b);
    case kMultiply:
      return ProductRange(a, b);
    case kDivide:
      return b.Contains(0) ? kAnything : AtCorners(operation, a, b);
    case kModulo:
      return ModuloRange(a, b);
    case kPower:
      return PowerRange(a, b);
    case kAtan2:
      return Widened({-std::numbers::pi, std::numbers::pi, any_nan});
    case kHypot:
      // An infinite operand makes it infinite even if the other is NaN.
      if (any_nan) return {0, kInfinity, true};
      return Widened(AtCorners(operation, Magnitude(a), Magnitude(b)));
    case kBelow:
      return Truth(a.lower < b.upper, any_nan || a.upper >= b.lower);
    case kAtMost:
      return Truth(a.lower <= b.upper, any_nan || a.upper > b.lower);
    case kEqual:
      return Truth(overlap, !same_point);
    case kUnequal:
      return Truth(!same_point, any_nan || overlap);
    case kIsOption:
      return Truth(a.upper >= b.lower - 0.5 && a.lower < b.lower + 0.5,
                   any_nan || a.lower < b.lower - 0.5 || a.upper >= b.lower + 0.5);
    case kRequiring:
      return a;
    case kIf:
      if (a.is_point()) return a.lower != 0 ? b : c;
      return Union(b, c);
  }
  return kAnything;
}

}  // namespace

Interval Range(const Expression& expression, std::span<const Interval> inputs) {
  std::vector<Enclosure> ranges;
  ranges.reserve(expression.nodes.size());
  for (const Node& node : expression.nodes) {
    const auto [a, b, c] = node.operands;
    if (node.operation == Operation::kConstant) {
      ranges.push_back(Hull({node.constant}));
    } else if (node.operation == Operation::kInput) {
      ranges.push_back(Hull({inputs[node.input].lower, inputs[node.input].upper}));
    } else if (node.operation == Operation::kMultiply && a == b) {
      ranges.push_back(ProductRange(Magnitude(ranges[a]), Magnitude(ranges[a])));
    } else {
      ranges.push_back(OperationRange(node.operation, ranges[a], ranges[b], ranges[c]));
    }
  }
  return {ranges.back().lower, ranges.back().upper};
}

}  // namespace natgrad::formula
