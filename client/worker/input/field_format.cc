#include "client/worker/input/field_format.h"

#include <re2/re2.h>

#include <algorithm>
#include <limits>
#include <tuple>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/status_macros.h"
#include "client/cpp/text.h"
#include "client/table/cell.h"

namespace natgrad::worker {
namespace {

constexpr int kDefaultPrintfPrecision = 6;

double NumberIn(const v1::Value& scalar) {
  return scalar.has_integer() ? static_cast<double>(scalar.integer()) : scalar.real();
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

std::string FieldFormat::Pad(const std::string& text) const {
  const std::string spaces(std::max<int64_t>(width_ - std::ssize(text), 0), ' ');
  return absl::StrContains(flags_, '-') ? text + spaces : spaces + text;
}

absl::Status FieldFormat::CheckWidth(const std::string& text, const std::string& shown) const {
  if (width_ == 0 || std::ssize(text) <= width_) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat(shown, " needs ", text.size(), " columns, and its field has ", width_));
}

absl::Status FieldFormat::Check(const v1::Value& scalar) const {
  const std::string text = Write(scalar);
  const auto refuse = [&](const auto&... cause) {
    return absl::InvalidArgumentError(absl::StrCat(client::InputText(scalar), cause...));
  };
  if (conversion_ != 's' && !scalar.has_real() && !scalar.has_integer()) {
    return refuse(" is not a number");
  }
  NATGRAD_RETURN_IF_ERROR(CheckWidth(text, client::InputText(scalar)));
  if (conversion_ == 's') return absl::OkStatus();

  NATGRAD_ASSIGN_OR_RETURN(const double written, table::ParseNumber(text));
  if (written == NumberIn(scalar)) return absl::OkStatus();
  return refuse(" would be written as ", absl::StripAsciiWhitespace(text),
                ", which is another value; use more digits");
}

int FieldFormat::SignificantDigits() const {
  const int precision = precision_ < 0 ? kDefaultPrintfPrecision : precision_;
  return absl::ascii_tolower(conversion_) == 'e' ? precision + 1 : std::max(precision, 1);
}

bool FieldFormat::Rounds() const {
  if (conversion_ == 's') return false;
  return conversion_ == 'f' || conversion_ == 'd' ||
         SignificantDigits() < std::numeric_limits<double>::max_digits10;
}

bool FieldFormat::Limit(v1::Precision& precision) const {
  if (conversion_ == 'd' || conversion_ == 'f') {
    int decimals = precision_ < 0 ? kDefaultPrintfPrecision : precision_;
    if (conversion_ == 'd') decimals = 0;
    if (precision.has_decimals() && precision.decimals() <= decimals) return false;
    precision.set_decimals(decimals);
  } else {
    if (precision.has_digits() && precision.digits() <= SignificantDigits()) return false;
    precision.set_digits(SignificantDigits());
  }
  return true;
}

}  // namespace natgrad::worker
