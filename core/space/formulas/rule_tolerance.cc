#include "core/space/formulas/rule_tolerance.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "absl/strings/str_format.h"

namespace natgrad {
namespace {

// The floating-point error of a comparison, relative to the sum of its terms' magnitudes. It leaves
// room for some thousands of operations.
constexpr double kRelativeResidue = 1e-12;

// Beyond this, a double cannot count in ones.
constexpr double kLargestCountedTerms = 4 * kMaxInteger;

// The greatest relative error of a number that is rounded to five significant digits.
constexpr double kTypedError = 5e-5;

// A number with at most three significant digits, such as 1000 or 0.25, is meant as it stands.
bool IsRoundNumber(double number) {
  return std::strtod(absl::StrFormat("%.2e", number).c_str(), nullptr) == number;
}

// How much the excess changes if a discrete variable takes a neighbouring level. It stands in for
// the term of a variable that has no slope, such as an ordinal whose options are numbers.
double JumpOf(const Formula& excess, const Variable& variable, int position, FormulaValues values) {
  if (variable.fixed()) return 0;
  Point moved(values.numbers.begin(), values.numbers.end());
  const int64_t level = variable.NearestLevel(moved[position]);
  moved[position] = variable.Value(level > 0 ? level - 1 : 1);
  const double here = *excess.Evaluate(values);
  const double jump = std::abs(excess.Evaluate({moved, values.absent}).value_or(here) - here);
  return std::isfinite(jump) ? jump : 0;
}

// How far rounding can have moved a comparison's excess, to first order.
struct ExcessErrors {
  double residue = 0;  // By floating-point arithmetic.
  double typing = 0;   // By writing the continuous variables with five digits.
};

ExcessErrors ErrorsOf(const Comparison& comparison, const Space& box, FormulaValues values,
                      PointSource source) {
  const bool equality = comparison.relation == Comparison::Relation::kEqual;
  std::vector<double> slopes;
  double constant = *comparison.excess.Differentiate(values, slopes);
  const bool near_boundary = std::abs(constant) <= kMaxDiscreteResidue;
  double terms = 0;
  ExcessErrors errors;
  for (size_t i = 0; i < slopes.size(); ++i) {
    const int position = comparison.excess.inputs()[i];
    const Variable& variable = box.variable(position);
    if (slopes[i] == 0 && variable.discrete() && near_boundary) {
      terms += JumpOf(comparison.excess, variable, position, values);
    }
    if (slopes[i] == 0 || !std::isfinite(slopes[i])) continue;
    const double value = values.numbers[position];
    const double term = slopes[i] * value;
    constant -= term;
    terms += std::abs(term);
    if (variable.discrete()) continue;
    // A value close to zero keeps the error of the larger numbers from which it was computed.
    if (!variable.log()) terms += std::abs(slopes[i]) * std::min(variable.scale(), 1.0);
    if (source == PointSource::kTyped && (equality || !IsRoundNumber(value))) {
      errors.typing += kTypedError * std::abs(term);
    }
  }
  terms += std::abs(constant);
  if (!std::isfinite(terms)) return {};
  errors.residue = kRelativeResidue * terms;
  if (terms <= kLargestCountedTerms && !ReadsContinuous(comparison.excess, box)) {
    errors.residue = std::min(errors.residue, kMaxDiscreteResidue);
  }
  return errors;
}

}  // namespace

bool ReadsContinuous(const Formula& formula, const Space& box) {
  return std::ranges::any_of(formula.inputs(), [&](int i) { return !box.variable(i).discrete(); });
}

bool ComparisonHolds(const Comparison& comparison, const Space& box, FormulaValues values,
                     PointSource source) {
  using enum Comparison::Relation;
  const std::optional<double> excess = comparison.excess.Evaluate(values);
  if (!excess) return true;
  const auto tolerance = [&] {
    const ExcessErrors errors = ErrorsOf(comparison, box, values, source);
    return errors.residue + errors.typing;
  };
  if (comparison.relation == kEqual) return *excess == 0 || std::abs(*excess) <= tolerance();
  const bool continuous = ReadsContinuous(comparison.excess, box);
  // The boundary of a strict inequality is often where the simulator divides by zero, so a point
  // there is never forgiven. On a decimal grid, 0.3 < 0.1 + 0.2 lies on that boundary.
  if (comparison.relation == kBelow) return *excess < 0 && (continuous || *excess < -tolerance());
  if (*excess <= 0) return true;
  return !(continuous && source == PointSource::kComputed) && *excess <= tolerance();
}

}  // namespace natgrad
