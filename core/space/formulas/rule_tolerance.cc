#include "core/space/formulas/rule_tolerance.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "absl/strings/str_format.h"
#include "core/space/typed_digits.h"

namespace natgrad {
namespace {

// The floating-point error of a comparison, relative to the sum of its terms' magnitudes. It leaves
// room for some thousands of operations.
constexpr double kRelativeResidue = 1e-12;

// The same for a typed point in a continuous inequality. It covers reading decimals of 15 digits,
// and some dozens of operations.
constexpr double kRelativeResidueOfDecimals = 2e-14;

// Beyond this, a double cannot count in ones.
constexpr double kLargestCountedTerms = 4 * kMaxInteger;

// Rounding may explain a miss of an equality up to this share of its constant, and of what any one
// variable can change it by. It is twice the greatest relative error of five significant digits.
constexpr double kNegligibleShare = 1e-4;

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

// How far floating-point arithmetic can have moved a comparison's excess, to first order.
double ResidueOf(const Comparison& comparison, const Space& box, FormulaValues values) {
  std::vector<double> slopes;
  double constant = *comparison.excess.Differentiate(values, slopes);
  const bool near_boundary = std::abs(constant) <= kMaxDiscreteResidue;
  double terms = 0;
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
  }
  terms += std::abs(constant);
  if (!std::isfinite(terms)) return 0;
  if (ReadsContinuous(comparison.excess, box)) {
    const bool equality = comparison.relation == Comparison::Relation::kEqual;
    return (equality ? kRelativeResidue : kRelativeResidueOfDecimals) * terms;
  }
  const double residue = kRelativeResidue * terms;
  return terms <= kLargestCountedTerms ? std::min(residue, kMaxDiscreteResidue) : residue;
}

// How far dropping digits of the continuous variables can have moved an excess, to first order.
double TypingErrorOf(const Formula& excess, const Space& box, FormulaValues values) {
  std::vector<double> slopes;
  excess.Differentiate(values, slopes);
  std::vector<double> numbers;
  for (size_t i = 0; i < slopes.size(); ++i) {
    const int position = excess.inputs()[i];
    const bool counts = slopes[i] != 0 && !box.variable(position).discrete();
    numbers.push_back(counts ? values.numbers[position] : 0);
  }
  const std::vector<double> errors = TypingErrors(numbers);
  double sum = 0;
  for (size_t i = 0; i < slopes.size(); ++i) sum += std::abs(slopes[i]) * errors[i];
  return std::isfinite(sum) ? sum : 0;
}

// The greatest miss of an equality that is no real difference, however large its variables are.
// Near 1500, five digits are uncertain by 0.05, yet a = b does not keep `a - b == 0.05`.
double NegligibleMiss(const Formula& excess, const Space& box) {
  const std::optional<LinearForm> linear = excess.Linear();
  if (!linear) return 0;
  double least = linear->constant != 0 ? std::abs(linear->constant) : kInfinity;
  for (size_t i = 0; i < linear->factors.size(); ++i) {
    const Variable& variable = box.variable(excess.inputs()[i]);
    const double reach = std::abs(linear->factors[i]) * (variable.upper() - variable.lower());
    if (reach > 0) least = std::min(least, reach);
  }
  return kNegligibleShare * least;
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
  const auto residue = [&] { return ResidueOf(comparison, box, values); };
  if (comparison.relation == kEqual) {
    if (*excess == 0) return true;
    const double miss = std::abs(*excess) - residue();
    return miss <= 0 ||
           (source == PointSource::kTyped && miss <= NegligibleMiss(comparison.excess, box) &&
            miss <= TypingErrorOf(comparison.excess, box, values));
  }
  const bool continuous = ReadsContinuous(comparison.excess, box);
  // The boundary of a strict inequality is often where the simulator divides by zero, so a point
  // there is never forgiven. On a decimal grid, 0.3 < 0.1 + 0.2 lies on that boundary.
  if (comparison.relation == kBelow) return *excess < 0 && (continuous || *excess < -residue());
  if (*excess <= 0) return true;
  return !(continuous && source == PointSource::kComputed) && *excess <= residue();
}

bool RoundingExplainsMiss(const Comparison& comparison, const Space& box, FormulaValues values) {
  const double miss = std::abs(comparison.excess.Evaluate(values).value_or(NAN));
  return miss > 0 && miss <= TypingErrorOf(comparison.excess, box, values);
}

std::string DescribeMiss(const Comparison& comparison, const Space& box, FormulaValues values) {
  std::vector<double> slopes;
  const double miss = std::abs(comparison.excess.Differentiate(values, slopes).value_or(NAN));
  const bool is_flag = miss == 1 && std::ranges::count(slopes, 0.0) == std::ssize(slopes);
  if (is_flag || !std::isfinite(miss)) return "";
  if (miss <= ResidueOf(comparison, box, values)) return ", which excludes its boundary";
  std::string words = absl::StrFormat(" by %.3g", miss);
  if (RoundingExplainsMiss(comparison, box, values)) {
    words += "; if the numbers were rounded, as by a spreadsheet, give them with all their digits";
  }
  return words;
}

}  // namespace natgrad
