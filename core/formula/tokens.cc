#include "core/formula/tokens.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <numbers>
#include <optional>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "core/formula/limits.h"

namespace natgrad::formula {
namespace {

// Each stands before those that it starts with.
constexpr std::array<std::string_view, 13> kOperators = {"**", "<=", ">=", "==", "!=", "<", ">",
                                                         "+",  "-",  "*",  "/",  "%",  "^"};

// What people write by habit or paste from a document, and what the language has for it.
constexpr std::array<std::pair<std::string_view, std::string_view>, 18> kMisspellings = {{
    {"=<", "<="},
    {"=>", ">="},
    {"<>", "!="},
    {"~=", "!="},
    {"&&", "and"},
    {"||", "or"},
    {"//", "floor(a / b)"},
    {"&", "and"},
    {"|", "or"},
    {"~", "not"},
    {"?", "if(condition, a, b)"},
    {"\u2264", "<="},
    {"\u2265", ">="},
    {"\u2260", "!="},
    {"\u2212", "-"},
    {"\u00d7", "*"},
    {"\u2018", "'"},
    {"\u201c", "'"},
}};

// The last two are the no-break space and the byte order mark.
constexpr std::array<std::string_view, 6> kSpaces = {" ", "\t", "\r", "\n", "\u00a0", "\ufeff"};

bool ContinuesCharacter(char byte) { return (static_cast<unsigned char>(byte) & 0xc0) == 0x80; }

bool IsNameCharacter(char byte) { return absl::ascii_isalnum(byte) || byte == '_'; }

std::optional<OptionLabel> LiteralNamed(std::string_view word) {
  if (word == "true" || word == "True") return OptionLabel(true);
  if (word == "false" || word == "False") return OptionLabel(false);
  if (word == "none" || word == "None") return OptionLabel();
  if (word == "pi") return OptionLabel(std::numbers::pi);
  return std::nullopt;
}

class Tokenizer {
 public:
  explicit Tokenizer(std::string_view text) : text_(text) {}

  absl::StatusOr<std::vector<Token>> ReadAll() {
    std::vector<Token> tokens;
    for (SkipSpaces(); !rest().empty(); SkipSpaces()) {
      const int begin = offset_;
      NATGRAD_ASSIGN_OR_RETURN(Token token, Read());
      token.begin = begin;
      token.end = offset_;
      tokens.push_back(std::move(token));
    }
    if (!open_.empty()) {
      return ErrorAt(text_, open_.back().offset,
                     Quoted(text_.substr(open_.back().offset, 1)) + " is not closed");
    }
    return tokens;
  }

 private:
  using Kind = Token::Kind;

  struct OpenBracket {
    Kind kind = Kind::kGroup;
    int offset = 0;
  };

  std::string_view rest() const { return text_.substr(offset_); }

  bool Take(std::string_view word) {
    if (!rest().starts_with(word)) return false;
    offset_ += word.size();
    return true;
  }

  void SkipSpaces() {
    while (std::ranges::any_of(kSpaces, [&](std::string_view space) { return Take(space); })) {
    }
  }

  // Passes over spaces only if `word` follows them.
  bool TakeAfterSpaces(std::string_view word) {
    const int before = offset_;
    SkipSpaces();
    if (Take(word)) return true;
    offset_ = before;
    return false;
  }

  absl::StatusOr<Token> Read() {
    const char first = rest()[0];
    if (absl::ascii_isdigit(first) ||
        (first == '.' && rest().size() > 1 && absl::ascii_isdigit(rest()[1]))) {
      return ReadNumber();
    }
    if (IsNameCharacter(first)) return ReadWord();
    if (first == '`') {
      NATGRAD_ASSIGN_OR_RETURN(const std::string_view name, ReadQuoted());
      if (name.empty()) return ErrorAt(text_, offset_ - 2, "the backticks hold no name");
      return NameOrSubscript(name);
    }
    if (first == '\'' || first == '"') {
      NATGRAD_ASSIGN_OR_RETURN(const std::string_view option, ReadQuoted());
      return Token{.literal = std::string(option)};
    }
    if (Take(",")) return Token{.kind = Kind::kComma};
    if (Take("(")) return Open(Kind::kGroup);
    if (Take("[")) return Open(Kind::kList);
    if (first == ')' || first == ']') return Close();
    return ReadOperator();
  }

  absl::StatusOr<Token> ReadNumber() {
    double number = 0;
    const char* const begin = text_.data() + offset_;
    const auto [end, error] = std::from_chars(begin, text_.data() + text_.size(), number);
    if (error != std::errc()) {
      return ErrorAt(text_, offset_,
                     Quoted(std::string_view(begin, end)) + " is too large or too near zero");
    }
    offset_ += end - begin;
    return Token{.literal = number};
  }

  absl::StatusOr<Token> ReadWord() {
    const int begin = offset_;
    while (!rest().empty() && IsNameCharacter(rest()[0])) ++offset_;
    const std::string_view word = text_.substr(begin, offset_ - begin);
    if (word == "and" || word == "or" || word == "not") return Token{Kind::kOperator, word};
    if (auto literal = LiteralNamed(word)) return Token{Kind::kLiteral, word, *std::move(literal)};
    if (TakeAfterSpaces("(")) return Open(Kind::kCall, word);
    return NameOrSubscript(word);
  }

  absl::StatusOr<Token> NameOrSubscript(std::string_view name) {
    if (TakeAfterSpaces("[")) return Open(Kind::kSubscript, name);
    return Token{Kind::kName, name};
  }

  absl::StatusOr<std::string_view> ReadQuoted() {
    const size_t length = rest().substr(1).find(rest()[0]);
    if (length == std::string_view::npos) {
      return ErrorAt(text_, offset_, "the quote " + std::string(1, rest()[0]) + " is not closed");
    }
    const std::string_view inside = rest().substr(1, length);
    offset_ += length + 2;
    return inside;
  }

  // The bracket has just been taken.
  absl::StatusOr<Token> Open(Kind kind, std::string_view word = {}) {
    open_.push_back({kind, offset_ - 1});
    if (open_.size() > kMaxFormulaDepth) {
      return ErrorAt(text_, open_.back().offset,
                     absl::StrCat("brackets may be nested at most ", kMaxFormulaDepth, " deep"));
    }
    return Token{kind, word};
  }

  absl::StatusOr<Token> Close() {
    const std::string_view bracket = rest().substr(0, 1);
    if (open_.empty()) return ErrorAt(text_, offset_, Quoted(bracket) + " closes no bracket");
    const std::string_view expected = text_[open_.back().offset] == '(' ? ")" : "]";
    if (!Take(expected)) {
      return ErrorAt(text_, offset_, "expected " + Quoted(expected) + ", not " + Quoted(bracket));
    }
    // `m[0][1]` is `m[0, 1]`.
    if (open_.back().kind == Kind::kSubscript && TakeAfterSpaces("[")) {
      return Token{.kind = Kind::kComma};
    }
    open_.pop_back();
    return Token{.kind = Kind::kClose};
  }

  absl::StatusOr<Token> ReadOperator() {
    for (const auto& [wrong, right] : kMisspellings) {
      if (rest().starts_with(wrong)) return Misspelt(wrong, right);
    }
    for (const std::string_view word : kOperators) {
      if (Take(word)) return Token{Kind::kOperator, word == "**" ? "^" : word};
    }
    if (rest()[0] == '!') return Misspelt("!", "not");
    if (rest()[0] == '=') {
      return ErrorAt(text_, offset_, "a formula cannot assign with \"=\"; write == to compare");
    }
    size_t length = 1;
    while (length < rest().size() && ContinuesCharacter(rest()[length])) ++length;
    return ErrorAt(text_, offset_,
                   Quoted(rest().substr(0, length)) +
                       " has no meaning here; if it is part of a name, put the name in backticks");
  }

  absl::Status Misspelt(std::string_view wrong, std::string_view right) const {
    return ErrorAt(text_, offset_,
                   Quoted(wrong) + " has no meaning here; write " + std::string(right));
  }

  std::string_view text_;
  int offset_ = 0;
  std::vector<OpenBracket> open_;
};

}  // namespace

absl::StatusOr<std::vector<Token>> Tokenize(std::string_view text) {
  if (text.size() > kMaxFormulaBytes) {
    return absl::InvalidArgumentError(absl::StrCat(
        "the formula has ", text.size(), " bytes, and may have at most ", kMaxFormulaBytes));
  }
  return Tokenizer(text).ReadAll();
}

absl::Status ErrorAt(std::string_view text, int offset, std::string_view cause) {
  const auto character =
      1 + offset - std::ranges::count_if(text.substr(0, offset), ContinuesCharacter);
  return absl::InvalidArgumentError(
      absl::StrCat("at character ", character, ": ", std::string(cause)));
}

std::string Quoted(std::string_view part) {
  constexpr size_t kShownBytes = 60;
  size_t length = std::min(part.size(), kShownBytes);
  while (length > 0 && length < part.size() && ContinuesCharacter(part[length])) --length;
  std::string quoted = "\"";
  for (const char byte : part.substr(0, length)) {
    if (absl::ascii_iscntrl(byte)) {
      absl::StrAppend(&quoted, "\\x", absl::Hex(byte, absl::kZeroPad2));
    } else {
      quoted += byte;
    }
  }
  return quoted + (length < part.size() ? "...\"" : "\"");
}

}  // namespace natgrad::formula
