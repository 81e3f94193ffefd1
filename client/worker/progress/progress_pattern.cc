#include "client/worker/progress/progress_pattern.h"

#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/status_macros.h"
#include "client/table/cell.h"
#include "client/worker/output/pattern_group.h"
#include "client/worker/output/text_pattern.h"

namespace natgrad::worker {
namespace {

// The numbers of the two groups. Zero: there is none for the step.
struct GroupIndices {
  int step = 0;
  int value = 0;
};

absl::StatusOr<GroupIndices> ChooseGroups(const RE2& regex) {
  GroupIndices chosen;
  for (const auto& [name, index] : regex.NamedCapturingGroups()) {
    if (name != "step" && name != "value") {
      return absl::InvalidArgumentError(absl::StrCat("has a group named ", table::Quoted(name),
                                                     R"(; the names are "step" and "value")"));
    }
    (name == "step" ? chosen.step : chosen.value) = index;
  }
  const int groups = regex.NumberOfCapturingGroups();
  if (groups == 1 && chosen.step == 0) return GroupIndices{.value = 1};
  if (groups == 2) {
    const bool reversed = chosen.step == 2 || chosen.value == 1;
    return GroupIndices{.step = reversed ? 2 : 1, .value = reversed ? 1 : 2};
  }
  return absl::InvalidArgumentError(absl::StrCat(
      R"(needs groups around the step and the value, as in 'iter (\d+) drag (\S+)', or one )",
      "around the value alone, and has ", groups == 1 ? "only the step's" : absl::StrCat(groups),
      groups > 2 ? "; write any other group as (?:...)" : ""));
}

// Reads what a group captured of `line`. A word such as "None" is an error and not NaN, since it
// more often means "not measured yet" than "diverged".
absl::StatusOr<double> NumberInLine(absl::string_view line, re2::StringPiece group,
                                    GroupEdges edges) {
  if (group.empty()) return absl::InvalidArgumentError("a group of the pattern is empty");
  const size_t start = group.data() - line.data();
  const size_t end = start + group.size();
  const absl::string_view text = line.substr(start, group.size());
  absl::StatusOr<double> number = table::ParseNumber(text);
  // A number between spaces is whole. Most are, and the full check takes several times as long.
  const bool stands_alone =
      (start == 0 || line[start - 1] == ' ') && (end == line.size() || line[end] == ' ');
  if (number.ok() && stands_alone) return number;
  if (!number.ok() && table::IsNoValue(text.substr(0, text.find_last_not_of(",;") + 1))) {
    return number;
  }
  return ReadCapture(line, start, end, edges).value;
}

}  // namespace

absl::StatusOr<ProgressPattern> ProgressPattern::Create(const std::string& pattern) {
  ProgressPattern result;
  result.text_ = pattern;
  NATGRAD_ASSIGN_OR_RETURN(result.regex_, CompilePattern(pattern));
  const auto is_line_end = [](const std::string& token) { return token == "\\n" || token == "\n"; };
  if (std::ranges::any_of(PatternTokens(pattern), is_line_end)) {
    return absl::InvalidArgumentError(
        "cannot span lines; if the step is on another line than the value, match only the value");
  }
  NATGRAD_ASSIGN_OR_RETURN(const GroupIndices indices, ChooseGroups(*result.regex_));
  NATGRAD_ASSIGN_OR_RETURN(const PatternGroup value, GroupOfPattern(pattern, indices.value));
  result.value_ = {indices.value, value.edges};
  if (indices.step == 0) return result;
  NATGRAD_ASSIGN_OR_RETURN(const PatternGroup step, GroupOfPattern(pattern, indices.step));
  result.step_ = {indices.step, step.edges};
  const PatternGroup& first = indices.step == 1 ? step : value;
  const PatternGroup& second = indices.step == 1 ? value : step;
  if (second.before.size() < first.before.size() + first.group.size()) {
    return absl::InvalidArgumentError(
        "has one group inside the other; write the inner one as (?:...)");
  }
  return result;
}

void ProgressPattern::Scan(absl::string_view lines, MeasurementVisitor visit) const {
  std::vector<re2::StringPiece> match(step_ ? 3 : 2);
  for (const absl::string_view line : absl::StrSplit(lines, '\n', absl::SkipEmpty())) {
    size_t position = 0;
    while (position < line.size() &&
           regex_->Match({line.data(), line.size()}, position, line.size(), RE2::UNANCHORED,
                         match.data(), static_cast<int>(match.size()))) {
      position = match[0].data() + match[0].size() - line.data() + (match[0].empty() ? 1 : 0);
      PrintedMeasurement printed{.value = NumberInLine(line, match[value_.index], value_.edges)};
      if (step_) printed.step = NumberInLine(line, match[step_->index], step_->edges);
      visit(printed);
    }
  }
}

}  // namespace natgrad::worker
