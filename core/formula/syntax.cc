// muparser knows no arrays, options or backticks, and its bytecode has no positions. So it parses
// an outline of the formula, with two characters for each token: every operand is the variable `v`,
// every bracket is a call of `f`, and every operator is one of the same precedence. The bytecode
// then gives the shape of the tree, and each operator's token is the one before its last operand.
#include "core/formula/syntax.h"

#include <muParserBase.h>

#include <cstdlib>
#include <string>
#include <utility>

#include "base/status_macros.h"
#include "core/formula/limits.h"

namespace natgrad::formula {
namespace {

constexpr int kOutlineWidth = 2;
static_assert(kOutlineWidth * kMaxFormulaBytes < mu::MaxLenExpression);

// It reads no numbers, and so does not depend on the locale.
class OutlineParser final : public mu::ParserBase {
 public:
  OutlineParser() {
    Init();
    EnableOptimizer(false);
  }

 private:
  void InitCharSets() override {
    DefineNameChars("fv");
    DefineOprtChars("!");
    DefineInfixOprtChars("+-");
  }
  void InitFun() override {
    DefineFun("f", +[](const double*, int) { return 0.0; });
  }
  void InitConst() override { DefineVar("v", &variable_); }
  void InitOprt() override {
    DefineInfixOprt("+", [](double) { return 0.0; });
    DefineInfixOprt("-", [](double) { return 0.0; });
    // muparser refuses two prefixes in a row, as in `not -a < b`. So `not` is a binary operator
    // whose left operand is a stand-in.
    DefineOprt("!", [](double, double) { return 0.0; }, mu::prLAND + 1, mu::oaRIGHT);
  }

  double variable_ = 0;
};

bool IsNot(const Token& token) {
  return token.kind == Token::Kind::kOperator && token.word == "not";
}

std::string_view OutlineOf(const Token& token) {
  switch (token.kind) {
    case Token::Kind::kLiteral:
    case Token::Kind::kName:
      return "v ";
    case Token::Kind::kComma:
      return ", ";
    case Token::Kind::kGroup:
    case Token::Kind::kList:
    case Token::Kind::kCall:
    case Token::Kind::kSubscript:
      return "f(";
    case Token::Kind::kClose:
      return ") ";
    case Token::Kind::kOperator:
      break;
  }
  if (token.word == "or") return "||";
  if (token.word == "and") return "&&";
  if (token.word == "not") return "v!";
  if (token.word == "+") return "+ ";
  if (token.word == "-") return "- ";
  if (token.word == "^") return "^ ";
  return IsComparison(token) ? "< " : "* ";
}

absl::Status SyntaxError(std::string_view text, const std::vector<Token>& tokens,
                         const mu::ParserError& error) {
  const size_t index = error.GetPos() < 0 ? tokens.size() : error.GetPos() / kOutlineWidth;
  if (index >= tokens.size()) {
    return ErrorAt(text, tokens.back().end, "the formula ends where a value should follow");
  }
  const Token& token = tokens[index];
  const bool lacks_operator =
      error.GetCode() == mu::ecUNEXPECTED_VAR || error.GetCode() == mu::ecUNEXPECTED_FUN;
  return ErrorAt(
      text, token.begin,
      (lacks_operator ? "an operator is missing before " : "a value is missing before ") +
          Quoted(text.substr(token.begin, token.end - token.begin)));
}

// Turns the bytecode, which is in postfix order, into phrases.
class PhraseReader {
 public:
  PhraseReader(std::string_view text, const std::vector<Token>& tokens)
      : text_(text), tokens_(tokens) {}

  absl::StatusOr<std::vector<Phrase>> Read(const mu::ParserByteCode& bytecode) {
    for (const mu::SToken* code = bytecode.GetBase(); code->Cmd != mu::cmEND; ++code) {
      if (code->Cmd == mu::cmVAR) {
        ReadOperand();
      } else if (code->Cmd == mu::cmFUNC && code->Fun.argc < 0) {
        ReadBracket(-code->Fun.argc);
      } else {
        NATGRAD_RETURN_IF_ERROR(ReadOperator(code->Cmd == mu::cmFUNC ? code->Fun.argc : 2));
      }
    }
    if (stack_.size() > 1) {
      return ErrorAt(text_, tokens_[stack_[0].last + 1].begin,
                     "a comma only separates a function's arguments; write decimals with a point, "
                     "and join conditions with \"and\"");
    }
    return std::move(phrases_);
  }

 private:
  // A phrase that is not yet an operand of another, with its first and its last token.
  struct Pending {
    int phrase = 0;
    int first = 0;
    int last = 0;
  };

  void ReadOperand() {
    while (!OutlineOf(tokens_[next_operand_]).starts_with('v')) ++next_operand_;
    const int token = next_operand_++;
    if (IsNot(tokens_[token])) {
      stack_.push_back({.phrase = -1, .first = token, .last = token});
    } else {
      Reduce(token, 0, token, token);
    }
  }

  void ReadBracket(int count) {
    const int open = stack_[stack_.size() - count].first - 1;
    Reduce(open, count, open, stack_.back().last + 1);
  }

  absl::Status ReadOperator(int count) {
    const Pending right = stack_.back();
    if (right.phrase < 0) {
      return ErrorAt(text_, tokens_[right.first].begin,
                     "\"not\" and its condition need parentheses here");
    }
    const int token = right.first - 1;
    if (IsNot(tokens_[token])) {
      stack_.erase(stack_.end() - 2);
      count = 1;
    }
    Reduce(token, count, count == 1 ? token : stack_[stack_.size() - 2].first, right.last);
    return absl::OkStatus();
  }

  // Replaces the last `count` pending phrases with one that has them as its operands.
  void Reduce(int token, int count, int first, int last) {
    Phrase phrase{.token = tokens_[token], .begin = tokens_[first].begin, .end = tokens_[last].end};
    for (size_t i = stack_.size() - count; i < stack_.size(); ++i) {
      phrase.operands.push_back(stack_[i].phrase);
    }
    stack_.resize(stack_.size() - count);
    stack_.push_back({static_cast<int>(phrases_.size()), first, last});
    phrases_.push_back(std::move(phrase));
  }

  std::string_view text_;
  const std::vector<Token>& tokens_;
  int next_operand_ = 0;
  std::vector<Pending> stack_;
  std::vector<Phrase> phrases_;
};

}  // namespace

bool IsComparison(const Token& token) {
  return token.kind == Token::Kind::kOperator &&
         token.word.find_first_of("<=>") != std::string_view::npos;
}

absl::StatusOr<std::vector<Phrase>> ParsePhrases(std::string_view text) {
  NATGRAD_ASSIGN_OR_RETURN(const std::vector<Token> tokens, Tokenize(text));
  if (tokens.empty()) return absl::InvalidArgumentError("the formula is empty");
  // muparser would apply a sign at the end to the operand before it.
  if (tokens.back().kind == Token::Kind::kOperator || tokens.back().kind == Token::Kind::kComma) {
    return SyntaxError(text, tokens, mu::ParserError(mu::ecUNEXPECTED_EOF));
  }
  std::string outline;
  for (const Token& token : tokens) outline += OutlineOf(token);
  try {
    OutlineParser parser;
    parser.SetExpr(outline);
    // The first evaluation makes the bytecode.
    parser.Eval();
    return PhraseReader(text, tokens).Read(parser.GetByteCode());
  } catch (const mu::ParserError& error) {
    return SyntaxError(text, tokens, error);
  }
}

}  // namespace natgrad::formula
