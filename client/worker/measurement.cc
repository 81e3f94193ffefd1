#include "client/worker/measurement.h"

#include <re2/re2.h>

#include <array>
#include <optional>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"

namespace natgrad::worker {
namespace {

// It takes in a unit or a decimal comma, so that "3.3k" and "1,5" are refused and not misread.
constexpr char kAnyNumber[] =
    R"((?:^|[^\w.+-])([-+]?(?:\.?\d(?:\.?[\w+-]|,\d)*|(?i:nan|inf|infinity)\b)))";
constexpr size_t kMaxQuotedBytes = 60;

std::optional<double> ParseNumber(const std::string& text) {
  // Fortran writes the exponent of a double with a D.
  const std::string decimal = absl::StrReplaceAll(text, {{"D", "e"}, {"d", "e"}});
  double number = 0;
  if (!absl::SimpleAtod(decimal, &number)) return std::nullopt;
  return number;
}

RE2::Options ByteOptions() {
  RE2::Options options(RE2::Latin1);
  options.set_log_errors(false);
  return options;
}

}  // namespace

NumberPattern::NumberPattern() : NumberPattern(kAnyNumber) { missing_ = "there is no number"; }

NumberPattern::NumberPattern(const std::string& pattern)
    : regex_(std::make_shared<RE2>("(?m)" + pattern, ByteOptions())),
      missing_(absl::StrCat("nothing matches '", pattern, "'")) {}

absl::StatusOr<NumberPattern> NumberPattern::Create(const std::string& pattern) {
  const RE2 regex(pattern, ByteOptions());
  if (!regex.ok()) return absl::InvalidArgumentError("is not an RE2 pattern: " + regex.error());
  if (regex.NumberOfCapturingGroups() != 1) {
    return absl::InvalidArgumentError(
        absl::StrCat(R"(needs one group around the number, as in 'gain = (\S+)', and has )",
                     regex.NumberOfCapturingGroups()));
  }
  return NumberPattern(pattern);
}

absl::StatusOr<double> NumberPattern::Find(const Tail& output) const {
  const std::string text = absl::StrReplaceAll(output.text, {{"\r\n", "\n"}, {"\u2212", "-"}});
  // What is left of a line that was cut could be the end of a longer number.
  size_t position = output.cut ? text.find('\n') : 0;
  std::optional<re2::StringPiece> last;
  std::array<re2::StringPiece, 2> match;
  while (position <= text.size() &&
         regex_->Match(text, position, text.size(), RE2::UNANCHORED, match.data(), match.size())) {
    last = match[1];
    position = match[0].end() - text.data() + (match[0].empty() ? 1 : 0);
  }
  if (!last) {
    return absl::NotFoundError(
        output.cut ? absl::StrCat(missing_, " in the last ", output.text.size(), " bytes")
                   : missing_);
  }
  if (const std::optional<double> number = ParseNumber(last->as_string())) return *number;
  return absl::InvalidArgumentError(
      absl::StrCat("\"", last->substr(0, kMaxQuotedBytes).as_string(), "\" is not a number"));
}

}  // namespace natgrad::worker
