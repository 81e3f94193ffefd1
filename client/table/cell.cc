#include "client/table/cell.h"

#include <re2/re2.h>

#include <array>
#include <charconv>

#include "absl/strings/charconv.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"

namespace natgrad::table {
namespace {

constexpr size_t kQuotedBytes = 60;
// A spreadsheet's General format shows 1.23457E-05, and its full precision is 15 digits.
constexpr int kFewestSavedDigits = 6;
constexpr int kMostSavedDigits = 15;

// Strips padding, and replaces the typographic minus and infinity signs by ASCII. Typographic
// spaces between digits become apostrophes, so that all marks of thousands look the same.
std::string WithAsciiMarks(absl::string_view text) {
  static const RE2 padding(R"(^(?:\s|\xc2\xa0)+|(?:\s|\xc2\xa0)+$)", RE2::Latin1);
  std::string bare(text);
  RE2::GlobalReplace(&bare, padding, "");
  return absl::StrReplaceAll(bare, {{"\u2212", "-"},
                                    {"\u221e", "inf"},
                                    {"\u2019", "'"},
                                    {"\u00a0", "'"},
                                    {"\u2009", "'"},
                                    {"\u202f", "'"}});
}

// Rewrites a number from another language's spelling into C's. Text that is no number stays none.
std::string InCSpelling(absl::string_view text) {
  static const RE2 python(R"(^(?:np\.(?:float|int)\d+|tensor|[Aa]rray)\(\[*([^,()\[\]]+)\]*)"
                          R"((?:, \w+=[^()]*)?\)$)",
                          RE2::Latin1);
  static const RE2 grouped(R"([-+]?[1-9]\d{0,2}(?:'\d{3})+(?:\.\d*)?)", RE2::Latin1);
  static const RE2 lettered_exponent(R"(^([-+]?[\d.]+)(?:[DdQq]([-+]?\d+)|[ED] (\d\d))$)",
                                     RE2::Latin1);
  static const RE2 bare_exponent(R"(^([-+]?\d?\.\d+)([-+]\d{3})$)", RE2::Latin1);
  static const RE2 infinity(R"(^([-+]?)1\.#INF[\de+]*$)", RE2::Latin1);
  static const RE2 nan(R"(^[-+]?(?:1\.#(?:IND|[QS]NAN)[\de+]*|(?i:[qs]nan|nan[qs]))$)",
                       RE2::Latin1);
  std::string number = WithAsciiMarks(text);
  RE2::Replace(&number, python, R"(\1)");
  if (RE2::FullMatch(number, grouped)) std::erase(number, '\'');
  RE2::Replace(&number, lettered_exponent, R"(\1e\2\3)");
  RE2::Replace(&number, bare_exponent, R"(\1e\2)");
  RE2::Replace(&number, infinity, R"(\1inf)");
  RE2::Replace(&number, nan, "nan");
  if (number.starts_with('+') && !number.starts_with("+-")) number.erase(0, 1);
  return number;
}

}  // namespace

absl::StatusOr<double> ParseNumber(absl::string_view text) {
  double number = 0;
  const auto read = [&](absl::string_view digits) {
    const char* end = digits.data() + digits.size();
    const auto [stop, error] = std::from_chars(digits.data(), end, number);
    return stop == end ? error : std::errc::invalid_argument;
  };
  if (read(text) == std::errc()) return number;
  const std::string spelled = InCSpelling(text);
  const std::errc error = read(spelled);
  if (error == std::errc()) return number;
  if (error != std::errc::result_out_of_range) {
    return absl::InvalidArgumentError(Quoted(text) + " is not a number");
  }
  // Abseil tells an underflow from an overflow. A number below the least double rounds to zero.
  absl::from_chars(spelled.data(), spelled.data() + spelled.size(), number);
  if (number == 0) return number;
  return absl::InvalidArgumentError(Quoted(text) + " is out of range");
}

bool IsNoValue(absl::string_view text) {
  static const RE2 no_value(absl::StrCat(R"(\s*(?:|-+|\?|\*+|\[\]|<NA>|\\N|\xe2\x80[\x93\x94]|)",
                                         kNoValuePattern, R"()\s*)"),
                            RE2::Latin1);
  return RE2::FullMatch({text.data(), text.size()}, no_value);
}

bool IsRoundingOf(double saved, double exact) {
  if (saved == exact) return true;
  for (int digits = kFewestSavedDigits; digits <= kMostSavedDigits; ++digits) {
    std::array<char, 32> text{};
    const char* end = std::to_chars(text.data(), text.data() + text.size(), exact,
                                    std::chars_format::general, digits)
                          .ptr;
    double rounded = 0;
    if (std::from_chars(text.data(), end, rounded).ec == std::errc() && rounded == saved)
      return true;
  }
  return false;
}

std::string Quoted(absl::string_view text) {
  return absl::StrCat("\"", text.substr(0, kQuotedBytes), text.size() > kQuotedBytes ? "..." : "",
                      "\"");
}

}  // namespace natgrad::table
