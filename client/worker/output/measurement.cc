#include "client/worker/output/measurement.h"

#include <re2/re2.h>

#include <array>
#include <optional>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "base/status_macros.h"

namespace natgrad::worker {
namespace {

// It takes in a unit or a decimal comma, so that "3.3k" and "1,5" are refused and not misread.
constexpr char kAnyNumber[] =
    R"((?:^|[^\w.+-])([-+]?(?:\.?\d(?:\.?[\w+-]|,\d)*|(?i:nan|inf|infinity)\b)))";
constexpr size_t kMaxQuotedBytes = 60;

std::string Normalized(const Tail& output) {
  return absl::StrReplaceAll(absl::StripPrefix(output.text, "\uFEFF"),
                             {{"\r\n", "\n"}, {"\u2212", "-"}});
}

RE2::Options ByteOptions() {
  RE2::Options options(RE2::Latin1);
  options.set_log_errors(false);
  return options;
}

absl::Status CheckSyntax(const RE2& regex) {
  if (regex.ok()) return absl::OkStatus();
  return absl::InvalidArgumentError("is not an RE2 pattern: " + regex.error());
}

}  // namespace

absl::StatusOr<double> ParseNumber(absl::string_view text) {
  // Fortran writes the exponent of a double with a D, and one of three digits with no letter.
  static const RE2 bare_exponent(R"(^([-+]?\d?\.\d+)([-+]\d{3})$)");
  std::string decimal = absl::StrReplaceAll(text, {{"D", "e"}, {"d", "e"}});
  double number = 0;
  if (absl::SimpleAtod(decimal, &number)) return number;
  if (RE2::Replace(&decimal, bare_exponent, R"(\1e\2)") && absl::SimpleAtod(decimal, &number)) {
    return number;
  }
  return absl::InvalidArgumentError(
      absl::StrCat("\"", text.substr(0, kMaxQuotedBytes), "\" is not a number"));
}

absl::StatusOr<TextPattern> TextPattern::Create(const std::string& pattern) {
  NATGRAD_RETURN_IF_ERROR(CheckSyntax(RE2(pattern, ByteOptions())));
  TextPattern result;
  result.regex_ = std::make_shared<RE2>("(?m)" + pattern, ByteOptions());
  if (result.Find({})) return absl::InvalidArgumentError("matches even an empty output");
  return result;
}

std::optional<std::string> TextPattern::Find(const Tail& output) const {
  const std::string text = Normalized(output);
  re2::StringPiece match;
  if (!regex_->Match(text, 0, text.size(), RE2::UNANCHORED, &match, 1)) return std::nullopt;
  return std::string(match.substr(0, kMaxQuotedBytes));
}

NumberPattern::NumberPattern() : NumberPattern(kAnyNumber) { missing_ = "there is no number"; }

NumberPattern::NumberPattern(const std::string& pattern)
    : regex_(std::make_shared<RE2>("(?m)" + pattern, ByteOptions())),
      missing_(absl::StrCat("nothing matches '", pattern, "'")) {}

absl::StatusOr<NumberPattern> NumberPattern::Create(const std::string& pattern) {
  const RE2 regex(pattern, ByteOptions());
  NATGRAD_RETURN_IF_ERROR(CheckSyntax(regex));
  if (regex.NumberOfCapturingGroups() != 1) {
    return absl::InvalidArgumentError(
        absl::StrCat(R"(needs one group around the number, as in 'gain = (\S+)', and has )",
                     regex.NumberOfCapturingGroups()));
  }
  return NumberPattern(pattern);
}

absl::StatusOr<double> NumberPattern::Find(const Tail& output) const {
  std::string last;
  NATGRAD_RETURN_IF_ERROR(
      Scan(output, [&](absl::string_view group) { last = std::string(group); }));
  return ParseNumber(last);
}

absl::StatusOr<std::vector<double>> NumberPattern::FindAll(const Tail& output) const {
  if (output.cut) return absl::OutOfRangeError("the output is too long to be read as a list");
  std::vector<double> numbers;
  absl::Status status;
  NATGRAD_RETURN_IF_ERROR(Scan(output, [&](absl::string_view group) {
    const absl::StatusOr<double> number = ParseNumber(group);
    status.Update(number.status());
    numbers.push_back(number.value_or(0));
  }));
  NATGRAD_RETURN_IF_ERROR(status);
  return numbers;
}

absl::Status NumberPattern::Scan(const Tail& output,
                                 absl::FunctionRef<void(absl::string_view)> visit) const {
  const std::string text = Normalized(output);
  // What is left of a line that was cut could be the end of a longer number.
  size_t position = output.cut ? text.find('\n') : 0;
  bool found = false;
  std::array<re2::StringPiece, 2> match;
  while (position <= text.size() &&
         regex_->Match(text, position, text.size(), RE2::UNANCHORED, match.data(), match.size())) {
    found = true;
    visit({match[1].data(), match[1].size()});
    position = match[0].end() - text.data() + (match[0].empty() ? 1 : 0);
  }
  if (found) return absl::OkStatus();
  return absl::NotFoundError(
      output.cut ? absl::StrCat(missing_, " in the last ", output.text.size(), " bytes")
                 : missing_);
}

}  // namespace natgrad::worker
