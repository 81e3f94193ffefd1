#include "client/worker/output/any_number.h"

#include <re2/re2.h>

#include <algorithm>
#include <limits>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/status_macros.h"
#include "client/table/cell.h"
#include "client/worker/output/printed_text.h"

namespace natgrad::worker {
namespace {

constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();

struct Rewrite {
  Rewrite(const std::string& pattern, const char* replacement_text)
      : regex(pattern, RE2::Latin1), replacement(replacement_text) {}

  RE2 regex;
  const char* replacement;
};

// A pattern for a remark that there is nothing to report, such as "Warnings: none".
std::string EmptyRemarkPattern(const char* labels) {
  return absl::StrCat(R"((?i)\b(?:)", labels,
                      R"()["']?\s*[=:]\s*(?:(?:none|null|nil|n/a)\b|\[\]|--?\s*$|$))");
}

// The text without its rules of stars. Fortran also fills a field that overflows with stars, so a
// line of them is a rule only if it is long or frames text, and no number above is as wide.
std::string WithoutRules(absl::string_view text) {
  static const RE2 stars(R"(\s*\*{3,}\s*)", RE2::Latin1);
  static const RE2 field(R"(\s*[-+.\dED]+)", RE2::Latin1);
  static const RE2 title(R"([^\d=:]*[A-Za-z][^\d=:]*)", RE2::Latin1);
  static const RE2 boxed(R"(\s*\*{1,2} [^*]*[A-Za-z][^*]* \*{1,2}\s*)", RE2::Latin1);
  std::vector<absl::string_view> lines = absl::StrSplit(text, '\n');
  for (size_t i = 0; i < lines.size(); ++i) {
    if (!absl::StrContains(lines[i], '*') || !Matches(lines[i], stars)) continue;
    if (i > 0 && lines[i - 1].size() == lines[i].size() && Matches(lines[i - 1], field)) continue;
    if (i + 2 < lines.size() && lines[i + 2] == lines[i] && Matches(lines[i + 1], title)) {
      lines[i] = lines[i + 2] = "";
    } else if (absl::StripAsciiWhitespace(lines[i]).size() >= kShortestRuleOfStars ||
               (i > 0 && Matches(lines[i - 1], boxed))) {
      lines[i] = "";
    }
  }
  return absl::StrJoin(lines, "\n");
}

// Removes remarks whose "none" or "failed" is not about a result.
void RemoveEmptyRemarks(std::string& line) {
  static const RE2 remark(
      absl::StrCat(EmptyRemarkPattern("errors|(?:warning|exception|failure|violation|limit|bound|"
                                      "note|remark|comment|message|reason|issue|problem)s?|"
                                      "(?:active|violated) constraints|constraints violated|"
                                      R"((?:failed|missing)(?: \w+s)?|flags|file|solver|limiter|)"
                                      "stderr|traceback"),
                   R"(|\b(?:none|nothing|no \w+) (?:\w+ )?(?:failed|missing|diverged)\b)"),
      RE2::Latin1);
  RE2::GlobalReplace(&line, remark, " ");
}

// Writes "nan" wherever the line shows that a number is missing.
void MarkMissingValues(std::string& line) {
  static const std::string words = absl::StrCat("(?:", table::kNoValuePattern, "|failed|diverged)");
  static const Rewrite rewrites[] = {
      // Within a sentence, words such as "missing" and "none" are prose.
      {absl::StrCat(R"((=[\s"'<]*))", words, R"((?:[^\w/-]|$))"), R"(\1 nan )"},
      {R"((:\s*)(?:None|NA|N/A|null)\s)", R"(\1 nan )"},
      // A missing value that only its unit follows, as in "step 4 stress None MPa".
      {R"((\s)(?:None|NA|N/A|null)\s+[A-Za-z%][^\s=:]*\s*$)", R"(\1 nan )"},
      // An error in place of a value, with any reason or code behind it.
      {R"(([=:]\s*)(?i:error|overflow|invalid|fail(?:ed|ure)?)\s*(?:$|[(\[][^=]*$))", R"(\1 nan )"},
      {R"(([^=]=\s*)(?i:error|overflow|invalid|fail(?:ed|ure)?)\b[^=]*$)", R"(\1 nan )"},
      {absl::StrCat(R"((^|[\s,;:(\[<]|:\s*["']))", words, R"(["'>]*\s*(?:[,;)\]}]|\.?$))"),
       R"(\1 nan )"},
      // MATLAB's and R's empty results, and a masked element of numpy.
      {R"(([=:]\s*|^\s*)(?:\[\]|(?:numeric|integer|logical)\(0\)))", R"(\1 nan )"},
      {R"(([=:\[]\s*)(?:--?|\?+)\s*(?:[,;\]]|$)|^\s*--\s*$)", R"(\1 nan )"},
      // Fortran fills a field that overflows with stars. Stars also decorate: around a title or a
      // number, in front of a sentence, or as a mark behind a labelled number.
      {R"(^\s*\*+([^*]*[A-Za-z][^*]*[^*=:\s])\s*\*+\s*$)", R"(\1)"},
      {R"(^\s*(?:\*+\s*([A-Za-z]\S*\s+\S)|\*{1,3}\s*([A-Za-z])))", R"(\1\2)"},
      {R"(^\s*\*{1,5}\s*([-+.\d]+)\s*\*{1,5}\s*$)", R"(\1)"},
      {R"(([=:]\s*[-+]?\d*\.\d+(?:[eE][-+]?\d+)?) ?\*{1,3}\s*$)", R"(\1)"},
      {R"(([A-Za-z)])\*\*(\(?[-+]?\d))", R"(\1^\2)"},
      {R"(\*{3,}|([\s=:])\*\*(?:\s|$)|([=:]\s*)\*\s*$)", R"(\1\2 nan )"},
  };
  for (const Rewrite& rewrite : rewrites) {
    RE2::GlobalReplace(&line, rewrite.regex, rewrite.replacement);
  }
}

// Removes digits that are no value, and marks that would hide a number.
void RemoveDecorations(std::string& line) {
  static const Rewrite rewrites[] = {
      // The time at the start of a log's line, and the index at the start of R's.
      {R"(^\W*(?:\d{4}[-/]\d\d[-/]\d\d[ T])?\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[-+]\d\d:?\d\d)?\]?\s)",
       " "},
      {R"(^\s*\[\d+\]\s+(\S))", R"(\1)"},
      // What numpy, PyTorch, TensorFlow and pandas print beside a value.
      {R"(\b(?:device|shape|size|fill_value)=(?:'[^']*'|\([\d, ]*\))|\bfill_value=[^\s,)]+)", " "},
      {R"(\b(?:cuda|mps|xpu):\d+|^(?:Name|Length): .*dtype: .*)", " "},
      // The index of a label, as in "g(2) =", and a place in a source file.
      {R"(([A-Za-z_])[(\[][\d, ]+[)\]](\s*[=:]))", R"(\1\2)"},
      {R"(\w\.(?:py|c|cc|cpp|h|f|f90|jl|m|R|rs|go|java|js):\d+(?::\d+)?(?:[:\s)]|$))", " "},
      // The powers of a unit. An "e" alone is Euler's number.
      {R"(([A-Za-df-z)\x80-\xff]|[A-Za-z]e)\^[({]?[-+]?\d+(?:[./]\d+)?[)}]?)", R"(\1)"},
      {R"((\d\s+|[(\[])1/([A-Za-z(]))", R"(\1/\2)"},
      // An uncertainty.
      {R"((\d)\s*(?:\xc2?\xb1|\+/-|\+- )\s*\d[\d.]*(?:[eE][-+]?\d+)?([^\w.]|$))", R"(\1 \2)"},
      // Dots that lead from a label to its number, and an en dash as a minus sign.
      {R"(([^\d.]|^)\.{2,})", R"(\1 )"},
      {R"(\xe2\x80\x93)", "-"},
  };
  for (const Rewrite& rewrite : rewrites) {
    RE2::GlobalReplace(&line, rewrite.regex, rewrite.replacement);
  }
}

// The pieces of a line that are numbers or look like them. Each piece takes in all that could
// change its meaning, so that "3.3k", "1,5", "3/4" and "12:30" are refused and not misread.
std::vector<std::string> NumberLikePieces(std::string line) {
  static const RE2 of_interest(absl::StrCat(R"([\d*=:]|--|\[\]|failed|diverged|)",
                                            table::kNotFinitePattern, "|", table::kNoValuePattern),
                               RE2::Latin1);
  static const std::string digits =
      R"(\.?\d(?:\.?#|[,/']\d|:-?\d|\(\d+\)|\.?(?:\^|\*\*)[({]?[-+]?\d|)"
      R"( [eE][-+]\d|\s?(?:[*x]|\xc3\x97|\xc2\xb7)\s?(?:10[eE]|(?:10|e)?\^[-+]?\d)|)"
      // Typographic spaces between digits, the prefix micro, and superscripts.
      R"((?:\xc2\xa0|\xe2\x80[\x89\x99\xaf])\d|\xc2[\xb2\xb3\xb5\xb9]|\xce\xbc|\xe2\x81[\xb0-\xbb])"
      R"(|\.?[\w+-])*)";
  static const RE2 piece(
      absl::StrCat(
          // After a label, a sign that stands apart.
          R"([=:]\s*(-\s+\.?\d\S*))",
          // A date that ends in its year.
          R"(|((?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|)"
          R"(Sep(?:t|tember)?|Oct(?:ober)?|(?:Nov|Dec)(?:ember)?))"
          R"((?: +\d\d?,?)?(?: \d\d:\d\d:\d\d(?: [A-Z]+)?)? \d{4}\S*|)",
          // A number, or NaN. Old Fortran writes a space for the plus sign of an exponent.
          R"([-+]?\d*\.\d+[ED] \d\d\b|e\^\S+|[-+]*)", digits, "|", table::kNotFinitePattern,
          R"((?:\(\w*\))?))",
          // A word or a path, with any digits in it.
          R"(|([A-Za-z_/](?:[.+-]*[\w/])*))"),
      RE2::Latin1);
  // A label and a number that have run together, unlike the version in "python3.11".
  static const RE2 joined(R"(\w+(?:[-+]+\d*\.\d+|\d\.\d{3,})(?:[eEdD][-+]?\d+)?)", RE2::Latin1);

  std::vector<std::string> pieces;
  if (!RE2::PartialMatch(line, of_interest)) return pieces;
  MarkMissingValues(line);
  RemoveDecorations(line);
  std::string doubtful;
  std::string number;
  std::string word;
  for (re2::StringPiece rest(line); RE2::FindAndConsume(&rest, piece, &doubtful, &number, &word);) {
    if (word.empty() || RE2::FullMatch(word, joined)) {
      pieces.push_back(absl::StrCat(doubtful, number, word));
    }
  }
  return pieces;
}

absl::StatusOr<double> NumberOfPiece(const std::string& piece) {
  absl::StatusOr<double> number = table::ParseNumber(piece);
  if (number.ok()) return number;
  return absl::InvalidArgumentError(absl::StrCat(
      number.status().message(), "; a pattern in the job file can say which number is meant"));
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
  static const RE2 bare_equals(R"(^\s*(?:[^=\s]|[^=\s].*[^=\s])\s*=\s*$)", RE2::Latin1);
  static const RE2 no_error(EmptyRemarkPattern("error") + R"(["']?)", RE2::Latin1);
  static const RE2 numeric_error(R"((?i)\berror["']?\s*[=:]\s*[-+]?\.?\d)", RE2::Latin1);
  static const std::string counter = R"((?i)\b(?:step|iter|iteration|increment|epoch|run|trial))";
  static const RE2 ends_in_counter(counter + R"(\W+\d+(?:[^\d.]\D*)?$)", RE2::Latin1);
  static const RE2 counter_and_label(R"(^\W*)" + counter + R"(\s+\d+\W+\w\D*[=:]\D*$)",
                                     RE2::Latin1);
  const std::string text = WithoutRules(PrintedText(output));
  if (RE2::PartialMatch(text, scaled)) return ScaledArrayError();
  absl::string_view rest = absl::StripTrailingAsciiWhitespace(text);
  bool is_last_line = true;
  bool passed_empty_error = false;
  for (; !rest.empty(); is_last_line = false) {
    const size_t start = rest.rfind('\n') + 1;
    std::string line(rest.substr(start));
    rest = rest.substr(0, std::max<size_t>(start, 1) - 1);
    RemoveEmptyRemarks(line);
    if (RE2::GlobalReplace(&line, no_error, " ") > 0) passed_empty_error = true;
    if ((is_last_line && line.ends_with(':')) || RE2::PartialMatch(line, bare_equals)) {
      return kMissing;
    }
    const std::vector<std::string> pieces = NumberLikePieces(line);
    if (pieces.empty()) continue;
    // "error: null" reports success, unless the error is itself the result.
    if (passed_empty_error &&
        (RE2::PartialMatch(line, ends_in_counter) || RE2::PartialMatch(text, numeric_error))) {
      return kMissing;
    }
    // In "step 4: stress = singular", the 4 is not the result.
    if (absl::ascii_isdigit(pieces.back()[0]) && RE2::PartialMatch(line, counter_and_label)) {
      return kMissing;
    }
    return NumberOfPiece(pieces.back());
  }
  return NotPrinted("there is no number", output);
}

absl::StatusOr<std::vector<double>> AnyNumber::FindAll(const Tail& output) const {
  static const RE2 scaled(ScaledArrayPattern(""), RE2::Latin1);
  if (output.cut) return absl::OutOfRangeError("the output is too long to be read as a list");
  const std::string text = WithoutRules(PrintedText(output));
  if (RE2::PartialMatch(text, scaled)) return ScaledArrayError();
  std::vector<double> numbers;
  for (const absl::string_view printed : absl::StrSplit(text, '\n')) {
    std::string line(printed);
    RemoveEmptyRemarks(line);
    for (const std::string& piece : NumberLikePieces(line)) {
      NATGRAD_ASSIGN_OR_RETURN(numbers.emplace_back(), NumberOfPiece(piece));
    }
  }
  if (numbers.empty()) return NotPrinted("there is no number", output);
  return numbers;
}

}  // namespace natgrad::worker
