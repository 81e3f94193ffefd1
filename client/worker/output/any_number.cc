#include "client/worker/output/any_number.h"

#include <re2/re2.h>

#include <algorithm>
#include <limits>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/status_macros.h"
#include "client/table/cell.h"
#include "client/worker/output/line_values.h"
#include "client/worker/output/printed_text.h"
#include "client/worker/output/star_lines.h"

namespace natgrad::worker {
namespace {

constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();

// What a number's label suggests that it is, from the least to the most likely to be the result.
enum class NumberRole : uint8_t { kCounter, kInput, kUnknown, kResult };

// A line after the last number that might mean that the result is missing.
struct Doubt {
  absl::string_view line;
  // The number is still taken for the result if it has at least this role.
  NumberRole needs = NumberRole::kCounter;
};

NumberRole RoleOf(const LineValue& number, const AnyNumber& reader) {
  static const RE2 counter("(?i)step|iter|iteration|increment|epoch|run|trial", RE2::Latin1);
  static const RE2 whole(R"(\d+)", RE2::Latin1);
  static const RE2 coordinate(R"(x\d*|t)", RE2::Latin1);
  static const RE2 result(R"((?i)f|(?:.*[_./])?(?:loss|cost|objective|result|score|value))",
                          RE2::Latin1);
  if (Matches(number.label, counter) && Matches(number.text, whole)) return NumberRole::kCounter;
  if (Matches(number.label, coordinate) ||
      (reader.parameters && reader.parameters->contains(std::string(number.label)))) {
    return NumberRole::kInput;
  }
  return Matches(number.label, result) ? NumberRole::kResult : NumberRole::kUnknown;
}

absl::Status Ambiguous(const std::string& cause) {
  return absl::InvalidArgumentError(absl::StrCat(
      cause, R"(; name the value with a pattern in the job file, such as 'mass = (\S+)')"));
}

absl::Status UnclearStars(absl::string_view line) {
  return Ambiguous(absl::StrCat("a line of ", std::ranges::count(line, '*'),
                                " stars may be a rule or a number that overflowed its field"));
}

absl::StatusOr<double> NumberOfValue(const LineValue& value) {
  if (value.kind != LineValue::Kind::kNumber) return kMissing;
  absl::StatusOr<double> number = table::ParseNumber(value.text);
  if (number.ok()) return number;
  return absl::InvalidArgumentError(absl::StrCat(
      number.status().message(), "; a pattern in the job file can say which number is meant"));
}

// Takes the last number for the result, unless a later line casts too much doubt on it.
absl::StatusOr<double> Decide(const LineValue& number, NumberRole role, const Doubt& doubt) {
  if (role >= doubt.needs) return NumberOfValue(number);
  if (role == NumberRole::kCounter) return kMissing;
  return Ambiguous(absl::StrCat(table::Quoted(absl::StripAsciiWhitespace(doubt.line)),
                                " may mean that the result is missing, so ",
                                table::Quoted(number.text), " is not taken for it"));
}

// Whether `text` has "LABEL = NUMBER" or "LABEL: NUMBER" anywhere. `label` goes into a pattern
// unescaped, so it must be a plain word.
bool HasNumberUnder(const std::string& label, const std::string& text) {
  const RE2 labelled(absl::StrCat(R"((?i)\b)", label, R"(["']?\s*[=:]\s*[-+]?\.?\d)"), RE2::Latin1);
  return RE2::PartialMatch(text, labelled);
}

// The printed text, with a minus sign for each en dash.
std::string TextWithMinusSigns(const Tail& output) {
  return absl::StrReplaceAll(PrintedText(output), {{"\u2013", "-"}});
}

// MATLAB prints an array's common factor on a line of its own. `after` is a pattern for the rest.
std::string ScaledArrayPattern(const char* after) {
  return absl::StrCat(R"((?m)^ *1\.0e[-+]\d+ \*$)", after);
}

absl::Status ScaledArrayError() {
  return absl::InvalidArgumentError(
      "the numbers stand below a common factor; print them in full, as with fprintf");
}

}  // namespace

absl::StatusOr<double> AnyNumber::Find(const Tail& output) const {
  static const RE2 scaled(ScaledArrayPattern(R"([-\d.\s]*\z)"), RE2::Latin1);
  const std::string text = TextWithMinusSigns(output);
  if (RE2::PartialMatch(text, scaled)) return ScaledArrayError();
  const std::vector<absl::string_view> lines =
      absl::StrSplit(absl::StripTrailingAsciiWhitespace(text), '\n');
  const std::vector<StarLine> stars = ClassifyStarLines(lines);

  Doubt doubt;
  std::set<std::string> empty_labels;
  for (size_t i = lines.size(); i-- > 0;) {
    const auto require = [&](NumberRole role) {
      if (role > doubt.needs) doubt = {lines[i], role};
    };
    if (stars[i] == StarLine::kOverflow) return kMissing;
    if (stars[i] == StarLine::kUnclear) return UnclearStars(lines[i]);
    if (stars[i] == StarLine::kLong || stars[i] == StarLine::kRepeat) require(NumberRole::kUnknown);
    if (stars[i] != StarLine::kNone) continue;

    const LineValues line = ValuesOfLine(lines[i]);
    // A colon with more text below it ends a heading.
    if (line.open_separator == '=' || (line.open_separator == ':' && i + 1 == lines.size())) {
      return kMissing;
    }
    for (auto value = line.values.rbegin(); value != line.values.rend(); ++value) {
      if (value->kind == LineValue::Kind::kMissing) return kMissing;
      if (value->kind == LineValue::Kind::kNumber) {
        // In "step 4: stress = singular", the 4 is not the result.
        if (line.has_later_label) require(NumberRole::kUnknown);
        return Decide(*value, RoleOf(*value, *this), doubt);
      }
      // If the same label has a number elsewhere, it names a quantity, which is missing here.
      const auto [label, is_new] = empty_labels.insert(absl::AsciiStrToLower(value->label));
      if (is_new && HasNumberUnder(*label, text)) return kMissing;
      require(value->kind == LineValue::Kind::kEmptyStatus ? NumberRole::kUnknown
                                                           : NumberRole::kResult);
    }
  }
  return NotPrinted("there is no number", output);
}

absl::StatusOr<std::vector<double>> AnyNumber::FindAll(const Tail& output) const {
  static const RE2 scaled(ScaledArrayPattern(""), RE2::Latin1);
  if (output.cut) return absl::OutOfRangeError("the output is too long to be read as a list");
  const std::string text = TextWithMinusSigns(output);
  if (RE2::PartialMatch(text, scaled)) return ScaledArrayError();
  const std::vector<absl::string_view> lines = absl::StrSplit(text, '\n');
  const std::vector<StarLine> stars = ClassifyStarLines(lines);

  std::vector<double> numbers;
  for (size_t i = 0; i < lines.size(); ++i) {
    if (stars[i] == StarLine::kUnclear || stars[i] == StarLine::kRepeat) {
      return UnclearStars(lines[i]);
    }
    if (stars[i] == StarLine::kOverflow) numbers.push_back(kMissing);
    if (stars[i] != StarLine::kNone) continue;
    for (const LineValue& value : ValuesOfLine(lines[i]).values) {
      NATGRAD_ASSIGN_OR_RETURN(numbers.emplace_back(), NumberOfValue(value));
    }
  }
  if (numbers.empty()) return NotPrinted("there is no number", output);
  return numbers;
}

}  // namespace natgrad::worker
