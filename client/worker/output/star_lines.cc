#include "client/worker/output/star_lines.h"

#include <re2/re2.h>

#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "client/worker/output/printed_text.h"

namespace natgrad::worker {
namespace {

// A shorter line of stars is decoration only around a title or a box. This is a judgement: most
// Fortran fields are narrower, and most rules wider.
constexpr size_t kShortestRule = 20;
// No single field is this wide: even quadruple precision needs only 36 digits, a sign and an
// exponent.
constexpr size_t kWiderThanAField = 50;

size_t CountStars(absl::string_view line) {
  line = absl::StripAsciiWhitespace(line);
  return line.size() >= 3 && line.find_first_not_of('*') == line.npos ? line.size() : 0;
}

bool StandsWhereAValueIsDue(absl::string_view stars, absl::string_view above) {
  static const RE2 numbers(R"([-+.\dEeD\s]*\d)", RE2::Latin1);
  static const RE2 label(R"(.*[^=][=:]\s*)", RE2::Latin1);
  return (above.size() == stars.size() && Matches(above, numbers)) || Matches(above, label);
}

// Whether two lines differ only in their numbers, as those that a loop prints do.
bool AreOfOneLoop(absl::string_view first, absl::string_view second) {
  static const RE2 number(R"(\s*[-+]?[\d.]*\d(?:[eED][-+]?\d+)?)", RE2::Latin1);
  std::string first_form(first);
  std::string second_form(second);
  RE2::GlobalReplace(&first_form, number, "0");
  return RE2::GlobalReplace(&second_form, number, "0") > 0 && first_form == second_form;
}

// Whether the lines of stars at `top` and `bottom` frame the text between them.
bool IsFrame(const std::vector<absl::string_view>& lines, size_t top, size_t bottom) {
  static const RE2 title_or_box(R"([^\d=:]*[A-Za-z][^\d=:]*|\s*\*.*[A-Za-z].*\*\s*)", RE2::Latin1);
  if (lines[top] != lines[bottom] || bottom == top + 1) return false;
  const absl::string_view last = lines[bottom - 1];
  const size_t stars = CountStars(lines[top]);
  if (stars < kWiderThanAField && top > 0 && AreOfOneLoop(lines[top - 1], last)) return false;
  if (stars >= kShortestRule) return true;
  if (top > 0 && StandsWhereAValueIsDue(lines[top], lines[top - 1])) return false;
  return Matches(last, title_or_box) && (bottom == top + 2 || absl::StrContains(last, '*'));
}

}  // namespace

std::vector<StarLine> ClassifyStarLines(const std::vector<absl::string_view>& lines) {
  std::vector<StarLine> kinds(lines.size(), StarLine::kNone);
  size_t top = 0;  // The last line of stars.
  bool top_may_open_frame = false;
  absl::string_view frame;
  for (size_t i = 0; i < lines.size(); ++i) {
    const size_t stars = CountStars(lines[i]);
    if (stars == 0) continue;
    const bool is_due = i > 0 && StandsWhereAValueIsDue(lines[i], lines[i - 1]);
    if (!is_due && top_may_open_frame && IsFrame(lines, top, i)) {
      kinds[top] = kinds[i] = StarLine::kFrame;
      frame = lines[i];
      top_may_open_frame = false;
      continue;
    }
    top = i;
    top_may_open_frame = true;
    if (is_due || stars < kShortestRule) {
      kinds[i] = StarLine::kOverflow;
    } else if (stars >= kWiderThanAField) {
      kinds[i] = StarLine::kLong;
    } else {
      kinds[i] = lines[i] == frame ? StarLine::kRepeat : StarLine::kUnclear;
    }
  }
  return kinds;
}

std::set<const char*> FindRulesOfStars(absl::string_view text) {
  const std::vector<absl::string_view> lines = absl::StrSplit(text, '\n');
  const std::vector<StarLine> kinds = ClassifyStarLines(lines);
  std::set<const char*> rules;
  for (size_t i = 0; i < lines.size(); ++i) {
    if (kinds[i] == StarLine::kFrame || kinds[i] == StarLine::kLong ||
        kinds[i] == StarLine::kRepeat) {
      rules.insert(absl::StripLeadingAsciiWhitespace(lines[i]).data());
    }
  }
  return rules;
}

}  // namespace natgrad::worker
