#include "client/worker/output/number_pattern.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "client/table/cell.h"
#include "client/worker/output/printed_text.h"
#include "client/worker/output/text_pattern.h"

namespace natgrad::worker {
namespace {

// More than any number's digits.
constexpr size_t kLookBehindBytes = 64;

// The parts of a pattern that stand before and after its one group.
struct GroupContext {
  std::string before;
  std::string after;
};

GroupContext ContextOfGroup(const std::string& pattern) {
  // Quoted text, an escape, a class of characters, the start of a group, or any other character.
  static const RE2 token(
      R"((?s)(\\Q.*?(?:\\E|\z)|\\.|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]])*\]|\(\?P?<|\(\?|.))",
      RE2::Latin1);
  GroupContext context;
  re2::StringPiece rest(pattern);
  std::string text;
  while (RE2::Consume(&rest, token, &text) && text != "(" && text != "(?P<" && text != "(?<") {
    context.before += text;
  }
  for (int depth = 1; depth > 0 && RE2::Consume(&rest, token, &text);) {
    if (text.starts_with('(')) ++depth;
    if (text == ")") --depth;
  }
  context.after = std::string(rest);
  return context;
}

// The pattern with the values that its group may have left out. Without a label beside it, a word
// such as "none" or a row of stars could be about anything.
std::string UnforeseenPattern(const GroupContext& context, bool takes_sign) {
  static const RE2 syntax(R"(\\.|\[[^\]]*\]|\(\?\w*:?)", RE2::Latin1);
  static const RE2 label("[A-Za-z=]", RE2::Latin1);
  std::string literal = context.before + context.after;
  RE2::GlobalReplace(&literal, syntax, "");
  std::string words = R"(-?\b(?i:nan)\b)";
  if (RE2::PartialMatch(literal, label)) {
    words = absl::StrCat(table::kNotFinitePattern, "|", table::kNoValuePattern,
                         R"((?:\b|$)|failed\b|diverged\b|\*{2,})");
    // A pattern that was written for positive numbers, unless it takes the sign itself.
    if (!takes_sign) words += R"(|-\.?\d[\d.]*(?:[eEdD][-+]?\d+)?)";
  }
  if (absl::StrContains(context.before, '=')) words += "|$";
  return absl::StrCat(context.before, " *(", words, ")", context.after);
}

// How many bytes at the end of `before` belong to the number that `group` begins in.
size_t MissedStart(absl::string_view before, absl::string_view group) {
  static const RE2 digit(R"(^\.?\d)", RE2::Latin1);
  static const RE2 start(R"([\s=:(\[,](-|-?\d*\.|-?\d[\d.]*(?:[eEdD][-+]?)?\d*)\z)", RE2::Latin1);
  const std::string tail =
      absl::StrCat(before.size() < kLookBehindBytes ? "\n" : "",
                   before.substr(before.size() - std::min(before.size(), kLookBehindBytes)));
  std::string missed;
  if (RE2::PartialMatch({group.data(), group.size()}, digit)) {
    RE2::PartialMatch(tail, start, &missed);
  }
  return missed.size();
}

// How many bytes at the start of `after` belong to the number that `group` ends in. A comma counts
// if it may be a decimal comma or mark thousands, so that the number is refused.
size_t MissedEnd(absl::string_view group, absl::string_view after) {
  static const RE2 number(R"([-+]?\.?\d[\d.]*[eEdD]?[-+]?)", RE2::Latin1);
  static const RE2 exponent(R"(((?:\.\d+)?(?:[eEdD]?[-+]\d+|[eEdD]\d+)|\.\d+|\.?#\w+))",
                            RE2::Latin1);
  static const RE2 comma(R"((,\d+(?:[eE][-+]?\d+)?|(?:[,']\d{3})+(?:\.\d+)?)(?:\s|$))",
                         RE2::Latin1);
  // A sign continues a number only as the exponent that Fortran writes without its letter.
  static const RE2 next_field(R"([-+](?:\d?\d|\d{4,}|\d+\.\d*)(?:[^\d.]|$))", RE2::Latin1);
  if (!RE2::FullMatch({group.data(), group.size()}, number)) return 0;
  const bool has_point = absl::StrContains(group, '.');
  re2::StringPiece rest(after.data(), after.size());
  std::string missed;
  if (absl::StartsWith(after, "-") || absl::StartsWith(after, "+")) {
    const bool after_letter = group.find_first_of("eEdD") != absl::string_view::npos;
    if (!after_letter && (!has_point || RE2::Consume(&rest, next_field))) return 0;
  }
  if (!RE2::Consume(&rest, exponent, &missed) && !has_point) RE2::Consume(&rest, comma, &missed);
  return missed.size();
}

// '(\S+)' also takes the punctuation that follows a number.
absl::StatusOr<double> NumberOfGroup(absl::string_view group) {
  const absl::string_view number = group.substr(0, group.find_last_not_of(",;") + 1);
  // An empty group shows a flaw of the pattern rather than a missing value.
  return number.empty() ? table::ParseNumber(group) : PrintedNumber(number);
}

}  // namespace

absl::StatusOr<NumberPattern> NumberPattern::Create(const std::string& pattern) {
  static const RE2 counts_columns(R"(\.\{\d+\}|\.\.\.)", RE2::Latin1);
  static const RE2 ends_in_mark(R"((?:[-\d]|\\\.)[?\]]*$)", RE2::Latin1);
  NumberPattern result;
  result.pattern_ = pattern;
  NATGRAD_ASSIGN_OR_RETURN(result.regex_, CompilePattern(pattern));
  if (const int groups = result.regex_->NumberOfCapturingGroups(); groups != 1) {
    return absl::InvalidArgumentError(absl::StrCat(
        R"(needs one group around the number, as in 'gain = (\S+)', and has )", groups));
  }
  const GroupContext context = ContextOfGroup(pattern);
  result.fixes_end_ = RE2::PartialMatch(pattern, counts_columns);
  result.fixes_start_ = result.fixes_end_ || RE2::PartialMatch(context.before, ends_in_mark);
  NATGRAD_ASSIGN_OR_RETURN(result.unforeseen_,
                           CompilePattern(UnforeseenPattern(context, result.fixes_start_)));
  return result;
}

absl::StatusOr<double> NumberPattern::Find(const Tail& output) const {
  std::string last;
  NATGRAD_RETURN_IF_ERROR(
      Scan(output, [&](absl::string_view number) { last = std::string(number); }));
  return NumberOfGroup(last);
}

absl::StatusOr<std::vector<double>> NumberPattern::FindAll(const Tail& output) const {
  if (output.cut) return absl::OutOfRangeError("the output is too long to be read as a list");
  std::vector<double> numbers;
  absl::Status status;
  NATGRAD_RETURN_IF_ERROR(Scan(output, [&](absl::string_view text) {
    if (!status.ok()) return;
    const absl::StatusOr<double> number = NumberOfGroup(text);
    status = number.status();
    numbers.push_back(number.value_or(0));
  }));
  NATGRAD_RETURN_IF_ERROR(status);
  return numbers;
}

absl::Status NumberPattern::Scan(const Tail& output,
                                 absl::FunctionRef<void(absl::string_view)> visit) const {
  const std::string printed = PrintedText(output);
  const absl::string_view text = printed;
  std::array<re2::StringPiece, 2> match;
  const auto offset = [&](const char* place) -> size_t { return place - text.data(); };
  const auto search = [&](const RE2& regex, size_t start, size_t end) {
    return start <= end && regex.Match(printed, start, end, RE2::UNANCHORED, match.data(), 2);
  };
  const auto past_match = [&] { return offset(match[0].end()) + (match[0].empty() ? 1 : 0); };
  bool found = false;
  const auto visit_unforeseen = [&](size_t start, size_t end) {
    for (; search(*unforeseen_, start, end); start = past_match()) {
      found = true;
      const absl::string_view word(match[1].data(), match[1].size());
      visit(table::ParseNumber(word).ok() ? word : "nan");
    }
  };

  size_t position = 0;
  while (search(*regex_, position, text.size())) {
    // A group that took no part in the match is empty.
    const re2::StringPiece whole = match[0];
    size_t start = offset(match[1].data() == nullptr ? whole.end() : match[1].begin());
    size_t end = start + match[1].size();
    const size_t next = past_match();
    const absl::string_view group = text.substr(start, end - start);
    if (!fixes_start_) start -= MissedStart(text.substr(0, start), group);
    if (!fixes_end_ && end == offset(whole.end())) end += MissedEnd(group, text.substr(end));
    visit_unforeseen(position, offset(whole.begin()));
    found = true;
    visit(text.substr(start, end - start));
    position = std::max(next, end);
  }
  visit_unforeseen(position, text.size());
  if (found) return absl::OkStatus();
  return NotPrinted(absl::StrCat("nothing matches '", pattern_, "'"), output);
}

}  // namespace natgrad::worker
