#include "client/worker/field_format.h"

#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/status_macros.h"
#include "client/cpp/text.h"
#include "client/table/cell.h"
#include "client/worker/gradient.h"

namespace natgrad::worker {
namespace {

// How far a rounded value may lie past a bound, as a share of the bound or of the range, whichever
// is less. So a bound of pi may be written as 3.142, but one of 0.0004 not as 0.000.
constexpr double kBoundSlack = 1e-3;
// A point of a grid is a sum, whose last bits are rounding errors.
constexpr double kGridSlack = 1e-12;

double NumberIn(const v1::Value& scalar) {
  return scalar.has_integer() ? static_cast<double>(scalar.integer()) : scalar.real();
}

std::pair<double, double> BoundsOf(const v1::Parameter& parameter, int element) {
  if (parameter.has_real()) return {parameter.real().lower(), parameter.real().upper()};
  const auto of_element = [&](const auto& bounds, double otherwise) {
    return bounds.empty() ? otherwise : bounds[std::min(element, bounds.size() - 1)];
  };
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  return {of_element(parameter.vector().lower(), -kInfinity),
          of_element(parameter.vector().upper(), kInfinity)};
}

bool IsWithinBounds(double number, const v1::Parameter& parameter, int element) {
  const auto [lower, upper] = BoundsOf(parameter, element);
  const double bound = std::clamp(number, lower, upper);
  const double scale = lower == upper ? std::abs(bound) : std::min(std::abs(bound), upper - lower);
  return std::abs(number - bound) <= kBoundSlack * scale;
}

}  // namespace

absl::StatusOr<FieldFormat> FieldFormat::Parse(const std::string& text) {
  static const RE2 syntax(R"(%?([-+#0]{0,4})([1-9]\d?)?(?:\.(\d\d?))?([feEgGds]))", RE2::Latin1);
  FieldFormat format;
  std::string width;
  std::string precision;
  if (!RE2::FullMatch(text, syntax, &format.flags_, &width, &precision, &format.conversion_) ||
      (format.conversion_ == 's' && !precision.empty())) {
    return absl::InvalidArgumentError(
        "unknown format; use json, or printf's form with a width and precision below 100, as in "
        "8.3f, .6e, #12.5g, 5d or -8s");
  }
  if (!width.empty()) format.width_ = std::stoi(width);
  if (!precision.empty()) format.precision_ = std::stoi(precision);
  return format;
}

std::string FieldFormat::Write(const v1::Value& scalar) const {
  const auto print = [&](char conversion, int precision, const auto& argument) {
    const std::string format = absl::StrCat("%", flags_, "*.*", std::string(1, conversion));
    std::string text;
    // Parse admits only formats that Abseil takes.
    std::ignore = absl::FormatUntyped(
        &text, absl::UntypedFormatSpec(format),
        {absl::FormatArg(width_), absl::FormatArg(precision), absl::FormatArg(argument)});
    return text;
  };
  if (conversion_ == 's') return print('s', -1, client::InputText(scalar));
  if (conversion_ != 'd') return print(conversion_, precision_, NumberIn(scalar));
  if (scalar.has_integer()) return print('d', precision_, scalar.integer());
  return print('f', 0, scalar.real());
}

absl::Status FieldFormat::Check(const v1::Value& scalar, const v1::Parameter& parameter,
                                int element) const {
  const std::string text = Write(scalar);
  const auto refuse = [&](const auto&... cause) {
    return absl::InvalidArgumentError(absl::StrCat(client::InputText(scalar), cause...));
  };
  if (conversion_ != 's' && !scalar.has_real() && !scalar.has_integer()) {
    return refuse(" is not a number");
  }
  if (width_ > 0 && std::ssize(text) > width_) {
    return refuse(" needs ", text.size(), " columns, and its field has ", width_);
  }
  if (conversion_ == 's') return absl::OkStatus();

  const double number = NumberIn(scalar);
  NATGRAD_ASSIGN_OR_RETURN(const double written, table::ParseNumber(text));
  const double slack =
      scalar.has_integer() ? 0 : kGridSlack * std::max(std::abs(number), parameter.real().step());
  if (written == number || std::abs(written - number) <= slack) return absl::OkStatus();
  const absl::string_view digits = absl::StripAsciiWhitespace(text);
  if (!IsContinuous(parameter)) {
    return refuse(" would be written as ", digits, ", which is another value; use more digits");
  }
  if (IsWithinBounds(written, parameter, element)) return absl::OkStatus();
  return refuse(" would be written as ", digits, ", which is outside the bounds; use more digits");
}

}  // namespace natgrad::worker
