#include "client/worker/output/printed_text.h"

#include <re2/re2.h>

#include <limits>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "client/table/cell.h"

namespace natgrad::worker {

bool Matches(absl::string_view text, const RE2& regex) {
  return RE2::FullMatch({text.data(), text.size()}, regex);
}

std::string PrintedText(const Tail& output) {
  // ECMA-48's control sequences, operating system commands and choices of a character set.
  static const RE2 escape(R"(\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\a\x1b\n]*(?:\a|\x1b\\)|\([0-~]))",
                          RE2::Latin1);
  std::string text = absl::StrReplaceAll(absl::StripPrefix(output.text, "\uFEFF"),
                                         {{"\r\n", "\n"}, {"\r", "\n"}, {"\u2212", "-"}});
  if (output.cut) text.erase(0, text.find('\n'));
  RE2::GlobalReplace(&text, escape, "");
  return text;
}

absl::Status RefuseUtf16(const Tail& output) {
  static const RE2 wide(R"(^(?:\xff\xfe|\xfe\xff|\x00?(?:[^\x00]\x00){2}))", RE2::Latin1);
  if (!RE2::PartialMatch(output.text, wide)) return absl::OkStatus();
  return absl::InvalidArgumentError("the output is UTF-16 or not text; write it in UTF-8");
}

absl::StatusOr<double> PrintedNumber(absl::string_view text) {
  absl::StatusOr<double> number = table::ParseNumber(text);
  if (!number.ok() && table::IsNoValue(text)) return std::numeric_limits<double>::quiet_NaN();
  return number;
}

absl::Status NotPrinted(const std::string& cause, const Tail& output) {
  return absl::NotFoundError(
      output.cut ? absl::StrCat(cause, " in the last ", output.text.size(), " bytes") : cause);
}

}  // namespace natgrad::worker
