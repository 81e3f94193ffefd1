#include "core/space/mixture.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <numeric>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/field_error.h"
#include "core/space/typed_digits.h"

namespace natgrad {
namespace {

// Shares that differ by no more than this differ only by floating-point error.
constexpr double kShareResidue = 1e-13;

// The greatest error that the sum of typed shares may have. Rounding to five significant digits
// changes it by at most 5e-5, and this leaves room for 0.3333 three times.
constexpr double kMaxTypedSumError = 1.01e-4;

long double SumOfShares(std::span<const double> shares) {
  return std::accumulate(shares.begin(), shares.end(), 0.0L);
}

// Makes 1 - 0.1 - 0.2 the same number as 0.7.
double WithoutResidue(long double share) {
  return std::strtod(absl::StrFormat("%.15f", share).c_str(), nullptr) + 0.0;
}

// Shares with many digits may still have been computed in single precision.
std::vector<double> ErrorsOfShares(std::span<const double> values) {
  std::vector<double> errors = TypingErrors(values);
  for (size_t i = 0; i < values.size(); ++i) {
    errors[i] += std::numeric_limits<float>::epsilon() * std::min(std::abs(values[i]), 1.0);
  }
  return errors;
}

// Scales the shares that lie on no bound, which keeps equal ones equal.
void ScaleShares(std::span<const Variable> shares, std::span<double> values) {
  const auto is_inside = [&](size_t i) {
    return shares[i].lower() < values[i] && values[i] < shares[i].upper();
  };
  long double inside = 0;
  for (size_t i = 0; i < shares.size(); ++i) inside += is_inside(i) ? values[i] : 0;
  if (inside == 0) return;
  const long double factor = 1 + (1 - SumOfShares(values)) / inside;
  for (size_t i = 0; i < shares.size(); ++i) {
    if (is_inside(i)) values[i] = shares[i].Nearest(static_cast<double>(values[i] * factor));
  }
}

bool SumsToOne(std::span<const double> shares) {
  return std::abs(SumOfShares(shares) - 1) <= kShareResidue;
}

}  // namespace

absl::StatusOr<std::vector<Variable>> ShareVariables(std::span<const double> lower,
                                                     std::span<const double> upper) {
  const long double least_sum = SumOfShares(lower);
  const long double greatest_sum = SumOfShares(upper);
  const auto refuse = [](const char* field, long double sum) {
    return FieldError(field, absl::StrCat("these bounds sum to ", NumberText(WithoutResidue(sum)),
                                          ", so the shares cannot sum to 1"));
  };
  if (least_sum > 1 + kShareResidue) return refuse("mixture.lower", least_sum);
  if (greatest_sum < 1 - kShareResidue) return refuse("mixture.upper", greatest_sum);
  std::vector<Variable> shares;
  for (size_t i = 0; i < lower.size(); ++i) {
    double least = WithoutResidue(1 - (greatest_sum - upper[i]));
    double greatest = WithoutResidue(1 - (least_sum - lower[i]));
    if (least_sum >= 1 - kShareResidue) least = greatest = lower[i];
    if (greatest_sum <= 1 + kShareResidue) least = greatest = upper[i];
    least = std::clamp(least, lower[i], upper[i]);
    shares.push_back(Variable::Continuous(least, std::clamp(greatest, least, upper[i]),
                                          /*log=*/false));
  }
  return shares;
}

absl::StatusOr<std::vector<double>> AdmitShares(std::span<const Variable> shares,
                                                std::span<const double> values) {
  const auto sum = static_cast<double>(SumOfShares(values));
  const std::vector<double> errors = ErrorsOfShares(values);
  if (std::isfinite(sum) &&
      std::abs(sum - 1) > std::min<double>(SumOfShares(errors), kMaxTypedSumError)) {
    return absl::InvalidArgumentError(
        absl::StrFormat("the shares must sum to 1, but sum to %.10g", sum));
  }
  std::vector<double> admitted;
  for (size_t i = 0; i < shares.size(); ++i) {
    admitted.push_back(shares[i].Nearest(values[i]));
    if (std::abs(admitted[i] - values[i]) <= errors[i] + kShareResidue) continue;
    return absl::InvalidArgumentError(
        absl::StrCat("element ", i, ": ", shares[i].Admit(values[i]).status().message()));
  }
  if (!SumsToOne(admitted)) ScaleShares(shares, admitted);
  if (!SumsToOne(admitted)) NormalizeShares(shares, admitted);
  return admitted;
}

void NormalizeShares(std::span<const Variable> shares, std::span<double> values) {
  const auto missing = static_cast<double>(1 - SumOfShares(values));
  // Each share moves in proportion to its room, which is the distance to its nearer bound or, if
  // that is not enough, to the bound toward which it moves.
  std::vector<double> nearer_room;
  std::vector<double> forward_room;
  for (size_t i = 0; i < shares.size(); ++i) {
    const double below = values[i] - shares[i].lower();
    const double above = shares[i].upper() - values[i];
    nearer_room.push_back(std::min(below, above));
    forward_room.push_back(missing > 0 ? above : below);
  }
  const std::vector<double>& room =
      SumOfShares(nearer_room) >= std::abs(missing) ? nearer_room : forward_room;
  const auto all_room = static_cast<double>(SumOfShares(room));
  if (all_room == 0) return;
  for (size_t i = 0; i < shares.size(); ++i) {
    values[i] = shares[i].Nearest(values[i] + missing * (room[i] / all_room));
  }
}

}  // namespace natgrad
