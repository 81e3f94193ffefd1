#include "core/space/rounding_grid.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/field_error.h"

namespace natgrad {
namespace {

constexpr int kMostDecimals = 99;
constexpr int kDigitsOfADouble = 17;

// The power of ten of the first digit. A logarithm would be off by one just below a power of ten.
int LeadingPower(double number) {
  const std::string text = absl::StrFormat("%.*e", kDigitsOfADouble - 1, number);
  return std::stoi(text.substr(text.find('e') + 1));
}

// The power of ten of the last digit that both limits keep.
int LastPower(double number, const RoundingGrid::Precision& precision) {
  const int power = LeadingPower(number) + 1 - precision.digits.value_or(kDigitsOfADouble);
  return precision.decimals ? std::max(power, -*precision.decimals) : power;
}

double RoundedTo(const RoundingGrid::Precision& precision, double number) {
  if (!std::isfinite(number)) return number;
  const int last = LastPower(number, precision);
  const std::string text = last <= 0 ? absl::StrFormat("%.*f", -last, number)
                                     : absl::StrFormat("%.*e", LeadingPower(number) - last, number);
  const double rounded = std::strtod(text.c_str(), nullptr);
  return rounded == 0 ? 0 : rounded;  // Never -0.
}

// Rounds up if `direction` is 1, and down if it is -1.
double RoundedToward(const RoundingGrid::Precision& precision, double bound, int direction) {
  const double nearest = RoundedTo(precision, bound);
  if (direction * nearest >= direction * bound) return nearest;
  return RoundedTo(precision, nearest + direction * std::pow(10.0, LastPower(bound, precision)));
}

}  // namespace

absl::StatusOr<RoundingGrid> RoundingGrid::Create(Precision precision, const Variable& variable) {
  if (const int decimals = precision.decimals.value_or(0);
      decimals < 0 || decimals > kMostDecimals) {
    return FieldError("decimals",
                      absl::StrCat("must be from 0 to ", kMostDecimals, ", but is ", decimals));
  }
  if (const int digits = precision.digits.value_or(1); digits < 1 || digits > kDigitsOfADouble) {
    return FieldError("digits",
                      absl::StrCat("must be from 1 to ", kDigitsOfADouble, ", but is ", digits));
  }
  const double lower = variable.lower();
  const double upper = variable.upper();
  // Whole decades of the range would all be written as one value.
  if (variable.log() && RoundedTo(precision, lower) == 0) {
    return absl::InvalidArgumentError(
        absl::StrCat("the lower bound ", NumberText(lower),
                     " would be written as 0; use more decimals, or a format with an exponent"));
  }
  RoundingGrid grid(precision);
  grid.least_ = RoundedToward(precision, lower, 1);
  grid.greatest_ = RoundedToward(precision, upper, -1);
  const bool has_room =
      lower == upper ? grid.least_ == grid.greatest_ : grid.least_ < grid.greatest_;
  if (has_room && lower <= grid.least_ && grid.greatest_ <= upper) return grid;
  return absl::InvalidArgumentError(absl::StrCat(
      "too few digits to write ",
      lower == upper ? "" : absl::StrCat("two values from ", NumberText(lower), " to "),
      NumberText(upper), "; use a format with more"));
}

double RoundingGrid::Nearest(double value) const {
  return std::clamp(RoundedTo(precision_, value), least_, greatest_);
}

void RoundToGrids(const RoundingGrids& grids, std::span<double> point) {
  for (const auto& [position, grid] : grids) point[position] = grid.Nearest(point[position]);
}

}  // namespace natgrad
