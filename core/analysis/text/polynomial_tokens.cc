#include "core/analysis/text/polynomial_tokens.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/status_macros.h"

namespace natgrad {
namespace {

constexpr size_t kLongestName = 300;

// The spellings of symbols, including the minus signs and dots of typeset mathematics.
constexpr std::pair<std::string_view, char> kSymbols[] = {
    {"**", '^'},     {"+", '+'},      {"-", '-'},      {"*", '*'},      {"/", '/'},
    {"^", '^'},      {"(", '('},      {")", ')'},      {":", ':'},      {",", ','},
    {"\u2212", '-'}, {"\u2013", '-'}, {"\u00d7", '*'}, {"\u00b7", '*'}, {"\u22c5", '*'}};

// White space, including the no-break spaces and the byte order mark.
constexpr std::string_view kBlanks[] = {" ", "\t", "\u00a0", "\u202f", "\ufeff"};
constexpr std::string_view kLineEnds[] = {"\r\n", "\n", "\r"};

// Whether a byte of UTF-8 is not the first of its character.
bool ContinuesCharacter(char byte) { return (byte & 0xc0) == 0x80; }

class Tokenizer {
 public:
  explicit Tokenizer(std::string_view text) : rest_(text) {
    if (rest_.starts_with("\ufeff")) rest_.remove_prefix(3);
  }

  absl::StatusOr<PolynomialToken> Next() {
    const bool starts_line = SkipSpace();
    PolynomialToken token{.starts_line = starts_line, .line = line_, .column = column_};
    if (rest_.empty()) return token;
    for (const auto& [spelling, symbol] : kSymbols) {
      if (!Skip(spelling)) continue;
      token.kind = PolynomialToken::Kind::kSymbol;
      token.text.assign(1, symbol);
      return token;
    }
    const bool number = absl::ascii_isdigit(rest_[0]) || rest_[0] == '.';
    NATGRAD_RETURN_IF_ERROR(number ? ReadNumber(token) : ReadName(token));
    return token;
  }

 private:
  std::string_view Take(size_t bytes) {
    const std::string_view taken = rest_.substr(0, bytes);
    rest_.remove_prefix(taken.size());
    column_ += taken.size() - std::ranges::count_if(taken, ContinuesCharacter);
    return taken;
  }

  bool Skip(std::string_view text) { return rest_.starts_with(text) && !Take(text.size()).empty(); }

  // The position of the first byte from `start` on that is not wanted.
  template <typename Predicate>
  size_t EndOfRun(size_t start, const Predicate& wanted) const {
    return std::find_if_not(rest_.begin() + start, rest_.end(), wanted) - rest_.begin();
  }

  // Returns whether it passed the end of a line.
  bool SkipSpace() {
    const auto skip = [this](std::string_view text) { return Skip(text); };
    for (bool ended_line = false;;) {
      if (rest_.starts_with('#')) Take(rest_.find_first_of("\r\n"));
      if (std::ranges::any_of(kLineEnds, skip)) {
        ++line_;
        column_ = 1;
      } else if (std::ranges::any_of(kBlanks, skip)) {
        continue;
      } else if (!Skip(";")) {
        return ended_line;
      }
      ended_line = true;
    }
  }

  absl::Status ReadNumber(PolynomialToken& token) {
    const auto [end, error] =
        std::from_chars(rest_.data(), rest_.data() + rest_.size(), token.number);
    if (error == std::errc::invalid_argument)
      return token.Error("a point must be part of a number");
    token.kind = PolynomialToken::Kind::kNumber;
    token.text = Take(end - rest_.data());
    if (error != std::errc()) return token.Error("the number is out of range");
    return absl::OkStatus();
  }

  absl::Status ReadName(PolynomialToken& token) {
    if (rest_[0] == '"') {
      const size_t close = rest_.find_first_of("\"\r\n", 1);
      if (close == rest_.npos || rest_[close] != '"') return token.Error("the quote is not closed");
      token.kind = PolynomialToken::Kind::kQuotedName;
      token.text = Take(close + 1).substr(1, close - 1);
    } else if (absl::ascii_isalpha(rest_[0]) || rest_[0] == '_') {
      size_t end = EndOfRun(0, [](char c) { return absl::ascii_isalnum(c) || c == '_'; });
      while (rest_.substr(end).starts_with('[')) {
        const size_t close = EndOfRun(end + 1, absl::ascii_isdigit);
        if (close == end + 1 || !rest_.substr(close).starts_with(']')) {
          return token.Error("an index is a whole number in brackets, as in x[3]");
        }
        end = close + 1;
      }
      token.kind = PolynomialToken::Kind::kName;
      token.text = Take(end);
    } else if (rest_[0] == '=') {
      return token.Error("unexpected \"=\"; give the polynomial alone, without \"f(x) =\"");
    } else if (absl::ascii_iscntrl(rest_[0])) {
      return token.Error("unexpected control character");
    } else {
      return token.Error(
          absl::StrCat("unexpected \"", std::string(Take(EndOfRun(1, ContinuesCharacter))),
                       "\"; if it is part of a name, put the name in double quotes"));
    }
    if (!token.text.empty() && token.text.size() <= kLongestName) return absl::OkStatus();
    return token.Error(absl::StrCat("a name has from 1 to ", kLongestName, " bytes"));
  }

  std::string_view rest_;
  int line_ = 1;
  int column_ = 1;
};

}  // namespace

absl::Status PolynomialToken::Error(const std::string& cause) const {
  return absl::InvalidArgumentError(absl::StrCat("line ", line, ", column ", column, ": ", cause));
}

absl::StatusOr<std::vector<PolynomialToken>> TokenizePolynomial(std::string_view text) {
  Tokenizer tokenizer(text);
  std::vector<PolynomialToken> tokens;
  do {
    NATGRAD_ASSIGN_OR_RETURN(tokens.emplace_back(), tokenizer.Next());
  } while (tokens.back().kind != PolynomialToken::Kind::kEnd);
  return tokens;
}

}  // namespace natgrad
