#include "client/worker/output/number_pattern.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <limits>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "client/table/cell.h"
#include "client/worker/output/pattern_group.h"
#include "client/worker/output/printed_text.h"
#include "client/worker/output/star_lines.h"
#include "client/worker/output/text_pattern.h"

namespace natgrad::worker {
namespace {

// How far a line is read on each side of a value.
constexpr size_t kLineContextBytes = 200;

// Returns a part of a pattern without its escapes, character classes and flags.
std::string LiteralText(std::string part) {
  static const RE2 syntax(R"(\\.|\[[^\]]*\]|\(\?\w*:?)", RE2::Latin1);
  RE2::GlobalReplace(&part, syntax, "");
  return part;
}

// Builds the pattern for NumberPattern::unforeseen_.
std::string UnforeseenPattern(const PatternGroup& context) {
  static const RE2 awaits_value(R"(=|[A-Za-z].*:)", RE2::Latin1);
  std::string words =
      absl::StrCat(R"((?:(?:tensor|np\.float\d+)\()?)", table::kNotFinitePattern, R"(\)?|)",
                   context.takes_sign ? "" : "[-+]?", R"(\.?\d[\d.]*(?:[eEdD][-+]?\d+)?)");
  // With nothing beside the group, a word such as "none" or a row of stars could be about anything.
  if (!context.before.empty() || !context.after.empty()) {
    absl::StrAppend(&words, "|", table::kNoValuePattern,
                    R"((?:\b|$)|(?i:failed|diverged|overflow)\b|ERROR\b|\*{2,})");
  }
  if (RE2::PartialMatch(LiteralText(context.before), awaits_value)) words += "|$";
  return absl::StrCat(context.before, " *(", words, ")", context.after);
}

// Returns the letters of `text` that are not part of a number. All lines that one print statement
// writes have the same wording.
std::string Wording(absl::string_view text) {
  static const RE2 other(absl::StrCat(table::kNotFinitePattern, R"(|\d[eEdD][-+]?\d|[^A-Za-z])"),
                         RE2::Latin1);
  std::string wording(text);
  RE2::GlobalReplace(&wording, other, "");
  return wording;
}

// The parts of a line on both sides of a value.
struct LineAround {
  // `value` lies within `text`.
  LineAround(absl::string_view text, absl::string_view value) {
    const size_t start = value.data() - text.data();
    const size_t reach = std::min(start, kLineContextBytes);
    before = text.substr(start - reach, reach);
    before.remove_prefix(before.rfind('\n') + 1);
    after = text.substr(start + value.size(), kLineContextBytes);
    after = after.substr(0, after.find('\n'));
  }

  absl::string_view before;
  absl::string_view after;
};

bool EndsInLabel(absl::string_view text) {
  static const RE2 label(R"(.*[^=][=:]\s*)", RE2::Latin1);
  return Matches(text, label);
}

// Whether `word` stands for a missing value here, and is not a decoration, a label or prose.
bool StandsForNoValue(absl::string_view word, const LineAround& line) {
  static const RE2 opens_title(R"(\s*\*+[^*]*[A-Za-z][^*]*)", RE2::Latin1);
  static const RE2 count(R"((?: [a-z]+)? *[=:] *\d+\s*)", RE2::Latin1);
  static const RE2 prose(R"( [a-z]{4}.*)", RE2::Latin1);
  if (EndsInLabel(line.before)) return true;
  // A line of equals signs is a divider, not a label without a value.
  if (word.empty()) return !absl::StrContains(line.before, "==");
  if (absl::StartsWith(word, "*")) {
    const bool starts_line = absl::StripAsciiWhitespace(line.before).empty();
    if (starts_line && line.after.empty()) return true;
    return !Matches(line.before, opens_title);
  }
  if ((word == "none" || word == "nothing") && Matches(line.after, prose)) return false;
  // In "Total failed: 0", the word is the label of a count.
  return !Matches(line.after, count);
}

}  // namespace

absl::StatusOr<NumberPattern> NumberPattern::Create(const std::string& pattern) {
  static const RE2 label("[A-Za-z=]", RE2::Latin1);
  NumberPattern result;
  result.pattern_ = pattern;
  NATGRAD_ASSIGN_OR_RETURN(result.regex_, CompilePattern(pattern));
  if (const int groups = result.regex_->NumberOfCapturingGroups(); groups != 1) {
    return absl::InvalidArgumentError(absl::StrCat(
        R"(needs one group around the number, as in 'gain = (\S+)', and has )", groups));
  }
  NATGRAD_ASSIGN_OR_RETURN(const PatternGroup context, GroupOfPattern(pattern, 1));
  NATGRAD_ASSIGN_OR_RETURN(result.group_, CompilePattern(context.group));
  result.edges_ = context.edges;
  result.labelled_ = RE2::PartialMatch(LiteralText(context.before + context.after), label);
  NATGRAD_ASSIGN_OR_RETURN(result.unforeseen_, CompilePattern(UnforeseenPattern(context)));
  return result;
}

absl::StatusOr<double> NumberPattern::Find(const Tail& output) const {
  absl::StatusOr<double> last;
  NATGRAD_RETURN_IF_ERROR(
      Scan(output, [&](const absl::StatusOr<double>& number) { last = number; }));
  return last;
}

absl::StatusOr<std::vector<double>> NumberPattern::FindAll(const Tail& output) const {
  if (output.cut) return absl::OutOfRangeError("the output is too long to be read as a list");
  std::vector<double> numbers;
  absl::Status status;
  NATGRAD_RETURN_IF_ERROR(Scan(output, [&](const absl::StatusOr<double>& number) {
    status.Update(number.status());
    numbers.push_back(number.value_or(0));
  }));
  NATGRAD_RETURN_IF_ERROR(status);
  return numbers;
}

std::optional<absl::StatusOr<double>> NumberPattern::ReadUnforeseen(
    absl::string_view text, absl::string_view word, absl::string_view matched) const {
  static const RE2 number(R"([-+]?\.?\d[\d.]*(?:[eEdD][-+]?\d+)?)", RE2::Latin1);
  static const RE2 plain(R"([\d.]+)", RE2::Latin1);
  static const RE2 nan(R"(-?(?i:nan))", RE2::Latin1);
  static const RE2 within_word(R"(.*\w)", RE2::Latin1);
  const size_t start = word.data() - text.data();
  // The spaces in front of an empty word may have led past the end of its label's line.
  const size_t label_end = absl::StripTrailingAsciiWhitespace(text.substr(0, start)).size();
  const LineAround line(text, word.empty() ? text.substr(label_end, 0) : word);
  const LineAround earlier(text, matched.empty() ? word : matched);
  const bool starts_alike = Wording(line.before) == Wording(earlier.before);
  const bool ends_alike = Wording(line.after) == Wording(earlier.after);
  const bool alike = starts_alike && ends_alike;
  if (!labelled_) {
    if (Matches(word, plain) || Matches(line.before, within_word)) return std::nullopt;
    const bool only_numbers = Wording(absl::StrCat(line.before, " ", line.after)).empty();
    if (!Matches(word, nan) && !only_numbers && (matched.empty() || !alike)) return std::nullopt;
  }
  if (!Matches(word, number)) {
    const bool is_heading = word.empty() && absl::EndsWith(line.before, ":") && !starts_alike;
    if (is_heading || !StandsForNoValue(word, line)) return std::nullopt;
    return table::ParseNumber(word).value_or(std::numeric_limits<double>::quiet_NaN());
  }
  const CapturedNumber read = ReadCapture(text, start, start + word.size(), edges_);
  const absl::string_view whole = text.substr(read.start, read.end - read.start);
  const bool is_same_quantity = alike || (ends_alike && EndsInLabel(line.before));
  if (Matches(whole, plain)) {
    // A number with neither sign nor exponent may have been left out on purpose. If the group
    // takes it, only the spaces in front of it were unforeseen.
    if (is_same_quantity && Matches(word, *group_)) return read.value;
    if (!is_same_quantity || matched.empty()) return std::nullopt;
  } else if (is_same_quantity || !labelled_) {
    return read.value;
  } else if (whole == word && Matches(line.before, within_word)) {
    return std::nullopt;
  }
  return absl::InvalidArgumentError(absl::StrCat("a later line has ", table::Quoted(whole),
                                                 ", which the pattern's group does not take"));
}

absl::Status NumberPattern::Scan(const Tail& output, Visitor visit) const {
  const std::string printed = PrintedText(output);
  const absl::string_view text = printed;
  std::array<re2::StringPiece, 2> match;
  const auto offset = [&](const char* place) -> size_t { return place - text.data(); };
  const auto search = [&](const RE2& regex, size_t start, size_t end) {
    return start <= end && regex.Match(printed, start, end, RE2::UNANCHORED, match.data(), 2);
  };
  const auto past_match = [&] { return offset(match[0].end()) + (match[0].empty() ? 1 : 0); };
  // A group that took no part in the match is empty.
  const auto group = [&] {
    return text.substr(offset(match[1].data() == nullptr ? match[0].end() : match[1].begin()),
                       match[1].size());
  };
  const std::set<const char*> rules = FindRulesOfStars(text);
  bool found = false;
  absl::string_view matched;
  const auto visit_unforeseen = [&](size_t start, size_t end) {
    for (; search(*unforeseen_, start, end); start = past_match()) {
      if (rules.contains(group().data())) continue;
      if (const auto number = ReadUnforeseen(text, group(), matched)) {
        found = true;
        visit(*number);
      }
    }
  };

  size_t position = 0;
  while (search(*regex_, position, text.size())) {
    const size_t match_start = offset(match[0].begin());
    const size_t next = past_match();
    const size_t start = offset(group().data());
    const CapturedNumber number = ReadCapture(text, start, start + group().size(), edges_);
    visit_unforeseen(position, std::min(match_start, number.start));
    found = true;
    visit(number.value);
    matched = text.substr(number.start, number.end - number.start);
    position = std::max(next, number.end);
  }
  visit_unforeseen(position, text.size());
  if (found) return absl::OkStatus();
  return NotPrinted(absl::StrCat("nothing matches '", pattern_, "'"), output);
}

}  // namespace natgrad::worker
