#include "client/table/number_reader.h"

#include <re2/re2.h>

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "client/table/cell.h"

namespace natgrad::table {

void NumberReader::Observe(const std::vector<std::string>& cells) {
  static const RE2 with_comma(R"([-+]?\d+,\d+(?:[eE][-+]?\d+)?)", RE2::Latin1);
  if (!semicolons_ || observed_comma_) return;
  observed_comma_ = std::ranges::any_of(
      cells, [](const std::string& cell) { return RE2::FullMatch(cell, with_comma); });
}

absl::StatusOr<double> NumberReader::Read(const std::string& cell) {
  static const RE2 english(R"([-+]?[1-9]\d{0,2},\d{3}(?:(?:,\d{3})*\.\d+|(?:,\d{3})+))",
                           RE2::Latin1);
  static const RE2 continental(R"([-+]?[1-9]\d{0,2}\.\d{3}(?:(?:\.\d{3})*,\d+|(?:\.\d{3})+))",
                               RE2::Latin1);
  static const RE2 decimal_or_thousands(R"(\D*[1-9]\d{0,2}[.,]\d{3}\s*)", RE2::Latin1);
  const size_t place = cell.find_first_of(".,");
  // In a Python spelling such as np.int64(3), points and commas need not belong to the number.
  if (place == std::string::npos || cell.ends_with(')')) return ParseNumber(cell);

  std::string plain = cell;
  char mark = cell[place];
  if (RE2::FullMatch(cell, mark == ',' ? english : continental)) {
    std::erase(plain, mark);
    mark = mark == ',' ? '.' : ',';
  }
  std::ranges::replace(plain, ',', '.');
  absl::StatusOr<double> number = ParseNumber(plain);
  if (!number.ok()) return ParseNumber(cell);
  if (mark == decimal_mark_) return number;
  if (decimal_mark_ != 0) {
    return absl::InvalidArgumentError(
        absl::StrCat(Quoted(cell), " is ambiguous, as earlier numbers have a decimal ",
                     decimal_mark_ == '.' ? "point" : "comma",
                     "; use one decimal mark and no thousands separator"));
  }
  const bool expected = mark == ',' ? semicolons_ : !observed_comma_;
  if (!expected && RE2::FullMatch(cell, decimal_or_thousands)) {
    return absl::InvalidArgumentError(
        absl::StrCat(Quoted(cell), " is ambiguous, as its ", mark == '.' ? "point" : "comma",
                     " may mark thousands; use decimal points and no thousands separator"));
  }
  decimal_mark_ = mark;
  return number;
}

}  // namespace natgrad::table
