#include "client/worker/drivers/dakota_results.h"

#include <re2/re2.h>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/status_macros.h"
#include "client/table/cell.h"

namespace natgrad::worker {
namespace {

constexpr size_t kMaxShownBytes = 200;

absl::StatusOr<std::vector<double>> ParseGradient(const std::string& text) {
  std::vector<double> numbers;
  for (const auto word : absl::StrSplit(text, absl::ByAnyChar(" \t\r\n"), absl::SkipEmpty())) {
    NATGRAD_ASSIGN_OR_RETURN(numbers.emplace_back(), table::ParseNumber(word));
  }
  return numbers;
}

}  // namespace

absl::StatusOr<DakotaResults> ParseDakotaResults(absl::string_view text) {
  static const RE2 hessian(R"(\s*\[\[[^\]]*\]\])", RE2::Latin1);
  static const RE2 gradient(R"(\s*\[([^\[\]]*)\])", RE2::Latin1);
  static const RE2 word(R"(\s*([^\s\[]\S*))", RE2::Latin1);
  text = absl::StripAsciiWhitespace(absl::StripPrefix(text, "\uFEFF"));
  if (absl::StartsWithIgnoreCase(text, "fail")) {
    return absl::UnknownError(absl::StrCat("the driver wrote: ", text.substr(0, kMaxShownBytes)));
  }
  DakotaResults results;
  std::string piece;
  for (re2::StringPiece rest(text.data(), text.size()); !rest.empty();) {
    if (RE2::Consume(&rest, hessian)) continue;
    if (RE2::Consume(&rest, gradient, &piece)) {
      NATGRAD_ASSIGN_OR_RETURN(results.gradients.emplace_back(), ParseGradient(piece));
      continue;
    }
    if (!RE2::Consume(&rest, word, &piece)) {
      return absl::InvalidArgumentError("the results file has a bracket that is not closed");
    }
    const absl::StatusOr<double> number = table::ParseNumber(piece);
    if (!number.ok() && !results.labels.empty() && results.labels.back().empty()) {
      results.labels.back() = piece;
      continue;
    }
    NATGRAD_ASSIGN_OR_RETURN(results.values.emplace_back(), number);
    results.labels.emplace_back();
  }
  return results;
}

}  // namespace natgrad::worker
