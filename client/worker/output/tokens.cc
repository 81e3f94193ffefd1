#include "client/worker/output/tokens.h"

#include <re2/re2.h>

#include <optional>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "client/table/cell.h"
#include "client/worker/output/printed_text.h"

namespace natgrad::worker {
namespace {

// One rule of the tokenizer.
struct Lexeme {
  // Unset if the match is skipped.
  std::optional<Token::Kind> kind;
  // A regular expression whose one group is the token's text.
  std::string pattern;
};

// The rules in order of priority. No rule may look far past the token that is taken in its place,
// or a long line would take quadratic time.
std::vector<Lexeme> Lexemes() {
  using enum Token::Kind;
  const std::string decimal = R"((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)";
  const std::string power = R"((?:(?:\^|\*\*)[({]?[-+]?\d+(?:[./]\d+)?[)}]?))";
  const std::string reciprocal_unit = R"(1/(?:\(|[A-Za-z]\w*)" + power + "?)";
  const std::string rest_of_word = R"((?:[+-]*\.?[\w/])*)";
  const std::string digits =
      R"(\.?\d(?:\.?#|[,/']\d|:-?\d|\(\d+\)|\.?(?:\^|\*\*)[({]?[-+]?\d|)"
      R"( [eE][-+]\d|\s?(?:[*x]|\xc3\x97|\xc2\xb7)\s?(?:10[eE]|(?:10|e)?\^[-+]?\d)|)"
      // Typographic spaces between digits, the prefix micro, and superscripts.
      R"((?:\xc2\xa0|\xe2\x80[\x89\x99\xaf])\d|\xc2[\xb2\xb3\xb5\xb9]|\xce\xbc|\xe2\x81[\xb0-\xbb])"
      R"(|\.?[\w+-])*)";
  return {
      // What numpy, PyTorch and TensorFlow print beside a value.
      {{},
       R"(((?:device|shape|size|fill_value)=(?:'[^']*'|\([\d, ]*\))|fill_value=[^\s,)]+|)"
       R"((?:cuda|mps|xpu):\d+))"},
      // A place in a source file.
      {{},
       R"(([\w/])" + rest_of_word + R"(\.(?:py|c|cc|cpp|h|f|f90|jl|m|R|rs|go|java|js)(?::\d+)+))" +
           R"((?:[:\s)]|$))"},
      // Parts of a unit.
      {{}, R"(([)\x80-\xff])" + power + R"(|[(\[])" + reciprocal_unit + ")"},
      // A number with its uncertainty.
      {kNumber,
       "([-+]?" + decimal + R"()\s*(?:\xc2?\xb1|\+/-|\+- )\s*)" + decimal + R"((?:[^\w.]|$))"},
      // A sign that stands apart, a power of Euler's number and a date, which all will be refused.
      {kNumber, R"([=:]\s*(-\s+\.?\d\S*))"},
      {kNumber, R"((e\^\S+))"},
      {kNumber, R"(((?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|)"
                R"(Aug(?:ust)?|Sep(?:t|tember)?|Oct(?:ober)?|(?:Nov|Dec)(?:ember)?))"
                R"((?: +\d\d?,?)?(?: \d\d:\d\d:\d\d(?: [A-Z]+)?)? \d{4}\S*))"},
      // Old Fortran writes a space for the plus sign of an exponent.
      {kNumber,
       R"(([-+]?\d*\.\d+[ED] \d\d\b|[-+]*)" + digits + R"()(?:\s+)" + reciprocal_unit + ")?"},
      {kNumber, absl::StrCat("(", table::kNotFinitePattern, R"((?:\(\w*\))?))")},
      {kEmptyList, R"((\[\]|(?:numeric|integer|logical)\(0\)))"},
      // A spreadsheet's error, such as #DIV/0!, is one word.
      {kWord, R"((#[A-Z][A-Z/0]+[!?]|[A-Za-z_/])" + rest_of_word + ")" + power + "?"},
      {kOther, R"((={2,}|""|''|-*\+[-+]*))"},
      // With the index of its label, as in "g(2) =".
      {kSeparator, R"((?:[(\[][\d, ]+[)\]]\s*)?((?:["']\s*)?[=:]))"},
      {kStars, R"((\*+))"},
      {kDashes, R"((-+|\?+))"},
      {kFieldEnd, R"(([,;|)\]}]))"},
      {{}, R"((\.+|["'<>]))"},
      {kOther, R"((\S))"},
  };
}

std::string AnyLexemePattern(const std::vector<Lexeme>& lexemes) {
  const auto append = [](std::string* out, const Lexeme& lexeme) { *out += lexeme.pattern; };
  return absl::StrCat(R"(\s*(?:)", absl::StrJoin(lexemes, "|", append), ")");
}

}  // namespace

std::vector<Token> Tokenize(absl::string_view line) {
  static const std::vector<Lexeme> lexemes = Lexemes();
  static const RE2 any_lexeme(AnyLexemePattern(lexemes), RE2::Latin1);
  // The time in a log, R's index, and the footer of a pandas series.
  static const RE2 prefix(
      R"(\W*(?:\d{4}[-/]\d\d[-/]\d\d[ T])?\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[-+]\d\d:?\d\d)?\]?\s|)"
      R"(\s*\[\d+\]\s|(?:Name|Length): .*dtype: .*)",
      RE2::Latin1);
  // A label and a number that have run together, unlike the version in "python3.11".
  static const RE2 joined(R"(\w+(?:[-+]+\d*\.\d+|\d\.\d{3,})(?:[eEdD][-+]?\d+)?)", RE2::Latin1);

  line = absl::StripTrailingAsciiWhitespace(line);
  re2::StringPiece rest(line.data(), line.size());
  RE2::Consume(&rest, prefix);
  std::vector<Token> tokens;
  std::vector<re2::StringPiece> groups(1 + lexemes.size());
  while (any_lexeme.Match(rest, 0, rest.size(), RE2::ANCHOR_START, groups.data(),
                          static_cast<int>(groups.size()))) {
    const bool follows_space = absl::ascii_isspace(rest[0]);
    rest.remove_prefix(groups[0].size());
    for (size_t i = 0; i < lexemes.size(); ++i) {
      const absl::string_view text(groups[i + 1].data(), groups[i + 1].size());
      const std::optional<Token::Kind> kind = lexemes[i].kind;
      if (text.empty() || !kind) continue;
      const bool is_joined = kind == Token::Kind::kWord && Matches(text, joined);
      tokens.push_back({is_joined ? Token::Kind::kNumber : *kind, text, follows_space});
    }
  }
  return tokens;
}

}  // namespace natgrad::worker
