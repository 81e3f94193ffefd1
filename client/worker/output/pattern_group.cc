#include "client/worker/output/pattern_group.h"

#include <re2/re2.h>

#include "base/status_macros.h"
#include "client/worker/output/printed_text.h"
#include "client/worker/output/text_pattern.h"

namespace natgrad::worker {
namespace {

PatternGroup SplitAtGroup(const std::string& pattern, int index) {
  PatternGroup parts;
  int groups = 0;
  int depth = 0;
  for (const std::string& token : PatternTokens(pattern)) {
    if (token == "(" || token == "(?P<" || token == "(?<") ++groups;
    if (groups < index) {
      parts.before += token;
    } else if (depth > 0 || parts.group.empty()) {
      parts.group += token;
      if (token.starts_with('(')) ++depth;
      if (token == ")") --depth;
    } else {
      parts.after += token;
    }
  }
  return parts;
}

}  // namespace

std::vector<std::string> PatternTokens(const std::string& pattern) {
  static const RE2 token(
      R"((?s)(\\Q.*?(?:\\E|\z)|\\.|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]])*\]|\(\?P?<|\(\?|.))",
      RE2::Latin1);
  std::vector<std::string> tokens;
  re2::StringPiece rest(pattern);
  for (std::string text; RE2::Consume(&rest, token, &text);) tokens.push_back(text);
  return tokens;
}

absl::StatusOr<PatternGroup> GroupOfPattern(const std::string& pattern, int index) {
  static const RE2 counts_columns(R"(\.\{\d+\}|\.\.\.)", RE2::Latin1);
  static const RE2 ends_in_mark(R"((?:[-\d,]|\\\.)[?\]]*$)", RE2::Latin1);
  static const RE2 starts_with_mark(R"(^(?:\(\?:)?\[?(?:[-,eED]|\\[.d]))", RE2::Latin1);
  PatternGroup parts = SplitAtGroup(pattern, index);
  NATGRAD_ASSIGN_OR_RETURN(const auto alone, CompilePattern(parts.group));
  const bool by_column = RE2::PartialMatch(pattern, counts_columns);
  const bool after_mark = RE2::PartialMatch(parts.before, ends_in_mark);
  // A comma in front says where the field starts, but leaves the sign to the group.
  parts.takes_sign = by_column || (after_mark && !parts.before.ends_with(','));
  parts.edges = {.fixes_start = by_column || after_mark,
                 .fixes_end = by_column || RE2::PartialMatch(parts.after, starts_with_mark),
                 .takes_fractions = Matches("1.5", *alone),
                 .takes_minus = Matches("-1", *alone) || Matches("-1.5", *alone)};
  return parts;
}

}  // namespace natgrad::worker
