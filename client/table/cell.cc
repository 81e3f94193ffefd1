#include "client/table/cell.h"

#include <charconv>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"

namespace natgrad::table {
namespace {

constexpr size_t kQuotedBytes = 60;

}  // namespace

absl::StatusOr<double> ParseNumber(const std::string& cell, DecimalMark mark) {
  const char* comma = mark == DecimalMark::kPointOrComma ? "." : ",";
  std::string text = absl::StrReplaceAll(absl::StripAsciiWhitespace(cell),
                                         {{",", comma}, {"D", "e"}, {"d", "e"}, {"\u2212", "-"}});
  if (text.starts_with('+') && !text.starts_with("+-")) text.erase(0, 1);
  double number = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  if (stop == end && error == std::errc()) return number;
  return absl::InvalidArgumentError(
      Quoted(cell) + (stop == end && !text.empty() ? " is out of range" : " is not a number"));
}

std::string Quoted(const std::string& cell) {
  if (cell.size() <= kQuotedBytes) return absl::StrCat("\"", cell, "\"");
  return absl::StrCat("\"", cell.substr(0, kQuotedBytes), "...\"");
}

}  // namespace natgrad::table
