#include "core/formula/compiler.h"

#include <cmath>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "core/formula/functions.h"
#include "core/formula/syntax.h"
#include "core/formula/terms.h"

namespace natgrad::formula {
namespace {

Operation ArithmeticNamed(std::string_view word) {
  if (word == "+") return Operation::kAdd;
  if (word == "-") return Operation::kSubtract;
  if (word == "*") return Operation::kMultiply;
  if (word == "/") return Operation::kDivide;
  return word == "%" ? Operation::kModulo : Operation::kPower;
}

int64_t ElementCount(std::span<const int> shape) {
  int64_t count = 1;
  for (const int length : shape) count *= length;
  return count;
}

class Compiler {
 public:
  Compiler(std::string_view text, const std::vector<Phrase>& phrases, const MeaningLookup& lookup)
      : text_(text), phrases_(phrases), lookup_(lookup), builder_(text) {}

  absl::StatusOr<Expression> Run() {
    for (const Phrase& phrase : phrases_) {
      NATGRAD_RETURN_IF_ERROR(CheckIsNoName(phrase));
      NATGRAD_ASSIGN_OR_RETURN(Term term, TermOf(phrase));
      term.source = SourceOf(phrase);
      NATGRAD_RETURN_IF_ERROR(builder_.CheckRoom(term.source, 0));
      terms_.push_back(std::move(term));
    }
    const Term& whole = terms_.back();
    NATGRAD_RETURN_IF_ERROR(builder_.CheckSingle(whole));
    const bool is_condition = IsTruthValue(whole);
    NATGRAD_ASSIGN_OR_RETURN(const Term value,
                             is_condition ? builder_.AsCondition(whole) : builder_.AsNumber(whole));
    Expression expression = builder_.nodes().Extract(value.nodes[0]);
    expression.is_condition = is_condition;
    return expression;
  }

 private:
  using Operands = std::vector<const Term*>;

  std::string_view SourceOf(const Phrase& phrase) const {
    return text_.substr(phrase.begin, phrase.end - phrase.begin);
  }

  // Whether the phrase starts with a word of the language where a name could stand too. That is a
  // constant, or `not` before a sign, as in `not - 1 > 0`.
  bool CouldBeName(const Phrase& phrase) const {
    if (phrase.token.kind == Token::Kind::kLiteral) return !phrase.token.word.empty();
    if (phrase.token.kind != Token::Kind::kOperator || phrase.token.word != "not") return false;
    const char next = text_[phrases_[phrase.operands[0]].begin];
    return next == '+' || next == '-';
  }

  absl::Status CheckIsNoName(const Phrase& phrase) {
    const std::string word(phrase.token.word);
    if (!CouldBeName(phrase) || !lookup_(word).ok()) return absl::OkStatus();
    return builder_.Error(
        SourceOf(phrase),
        absl::StrCat(Quoted(word), " is both a name and a word of the language; write `", word,
                     "` in backticks for the name",
                     word == "pi" ? ", or acos(-1) for the constant" : ", or rename it"));
  }

  absl::StatusOr<Term> TermOf(const Phrase& phrase) {
    Operands operands;
    operands.reserve(phrase.operands.size());
    for (const int operand : phrase.operands) operands.push_back(&terms_[operand]);
    switch (phrase.token.kind) {
      case Token::Kind::kLiteral:
        return Literal(phrase.token.literal);
      case Token::Kind::kName:
      case Token::Kind::kSubscript:
        return Named(phrase, operands);
      case Token::Kind::kCall:
        return CallFunction(phrase.token.word, operands, builder_);
      case Token::Kind::kList:
        return List(operands);
      case Token::Kind::kGroup:
        if (operands.size() > 1) {
          return builder_.Error(SourceOf(phrase),
                                "parentheses hold one value; write an array as [1, 2], and "
                                "decimals with a point");
        }
        return Unchanged(*operands[0]);
      default:
        return Operator(phrase, operands);
    }
  }

  Term Literal(const OptionLabel& literal) {
    if (const double* number = std::get_if<double>(&literal)) {
      return {.nodes = {builder_.nodes().Constant(*number)}};
    }
    if (const bool* flag = std::get_if<bool>(&literal)) {
      return {.kind = Term::Kind::kCondition, .nodes = {builder_.nodes().Constant(*flag ? 1 : 0)}};
    }
    return {.kind = Term::Kind::kLabel, .literal = &literal};
  }

  absl::StatusOr<Term> Unchanged(const Term& term) {
    if (!term.shape.empty()) {
      NATGRAD_RETURN_IF_ERROR(builder_.Spend(term.source, std::ssize(term.nodes)));
    }
    return term;
  }

  absl::StatusOr<Term> Operator(const Phrase& phrase, const Operands& operands) {
    const std::string_view word = phrase.token.word;
    if (word == "not") return builder_.Logic(Operation::kNot, operands);
    if (word == "and") return builder_.Logic(Operation::kAnd, operands);
    if (word == "or") return builder_.Logic(Operation::kOr, operands);
    if (IsComparison(phrase.token)) {
      const Phrase& left = phrases_[phrase.operands[0]];
      if (!IsComparison(left.token)) return builder_.Compare(word, *operands[0], *operands[1]);
      // `a < b < c` is `a < b and b < c`.
      NATGRAD_ASSIGN_OR_RETURN(const Term link,
                               builder_.Compare(word, terms_[left.operands[1]], *operands[1]));
      return builder_.Logic(Operation::kAnd, {operands[0], &link});
    }
    if (operands.size() == 2) return builder_.Arithmetic(ArithmeticNamed(word), operands);
    if (word == "-") return builder_.Arithmetic(Operation::kNegate, operands);
    NATGRAD_ASSIGN_OR_RETURN(const Term number, builder_.AsNumber(*operands[0]));
    return Unchanged(number);
  }

  // A list of numbers is an array, and a list of arrays is a matrix.
  absl::StatusOr<Term> List(const Operands& items) {
    Term list{.shape = items[0]->shape};
    for (const Term* item : items) {
      if (item->shape != list.shape || item->shape.size() > 1) {
        return builder_.Error(item->source,
                              "a list holds either single numbers, or arrays of one length");
      }
      NATGRAD_ASSIGN_OR_RETURN(const Term number, builder_.AsNumber(*item));
      NATGRAD_RETURN_IF_ERROR(builder_.Spend(item->source, std::ssize(number.nodes)));
      list.nodes.insert(list.nodes.end(), number.nodes.begin(), number.nodes.end());
    }
    list.shape.insert(list.shape.begin(), items.size());
    return list;
  }

  absl::StatusOr<Term> Named(const Phrase& phrase, const Operands& indices) {
    const std::string_view name = phrase.token.word;
    auto known = meanings_.find(name);
    if (known == meanings_.end()) {
      absl::StatusOr<Meaning> meaning = lookup_(name);
      if (!meaning.ok()) {
        return builder_.Error(SourceOf(phrase),
                              absl::StrCat(Quoted(name), " ", meaning.status().message()));
      }
      known = meanings_.emplace(name, *std::move(meaning)).first;
    }
    const FormulaInput* input = std::get_if<FormulaInput>(&known->second);
    if (!indices.empty() && (input == nullptr || input->shape.empty())) {
      return builder_.Error(SourceOf(phrase),
                            Quoted(name) + " is a single value, and has no elements");
    }
    if (input != nullptr) return Elements(phrase, *input, indices);
    return Inlined(phrase, *std::get<std::shared_ptr<const Expression>>(known->second));
  }

  absl::StatusOr<Term> Inlined(const Phrase& phrase, const Expression& expression) {
    const auto [entry, is_new] = inlined_.try_emplace(phrase.token.word);
    if (is_new) {
      NATGRAD_RETURN_IF_ERROR(builder_.CheckRoom(SourceOf(phrase), std::ssize(expression.nodes)));
      entry->second = builder_.nodes().Copy(expression);
    }
    return Term{.kind = expression.is_condition ? Term::Kind::kCondition : Term::Kind::kNumber,
                .nodes = {entry->second}};
  }

  // The whole input, a row of it or one element, for no, one or two indices.
  absl::StatusOr<Term> Elements(const Phrase& phrase, const FormulaInput& input,
                                const Operands& indices) {
    const std::string described =
        input.shape.empty() ? "" : Quoted(phrase.token.word) + " is " + ShapeText(input.shape);
    if (indices.size() > input.shape.size()) {
      return builder_.Error(indices[input.shape.size()]->source,
                            "there are too many indices: " + described);
    }
    int64_t first = input.first;
    for (size_t axis = 0; axis < indices.size(); ++axis) {
      NATGRAD_ASSIGN_OR_RETURN(const int index,
                               Index(*indices[axis], input.shape[axis], described));
      first += index * ElementCount(std::span(input.shape).subspan(axis + 1));
    }
    Term term{.shape = {input.shape.begin() + indices.size(), input.shape.end()}};
    if (!input.options.empty()) {
      term.kind = Term::Kind::kChoice;
      term.options = &input.options;
    }
    const int64_t count = ElementCount(term.shape);
    if (count == 0) return builder_.Error(SourceOf(phrase), described + ", with no elements");
    NATGRAD_RETURN_IF_ERROR(builder_.CheckRoom(SourceOf(phrase), count));
    for (int i = 0; i < count; ++i) term.nodes.push_back(builder_.nodes().Input(first + i));
    return term;
  }

  absl::StatusOr<int> Index(const Term& term, int length, const std::string& described) {
    std::optional<double> index;
    if (term.kind == Term::Kind::kNumber && term.shape.empty()) {
      index = builder_.nodes().ConstantAt(term.nodes[0]);
    }
    if (index && *index >= 0 && *index < length && *index == std::floor(*index)) {
      return static_cast<int>(*index);
    }
    return builder_.Error(
        term.source,
        absl::StrCat(described, ", so this index must be a fixed whole number from 0 to ",
                     length - 1, ", not ", Quoted(term.source)));
  }

  std::string_view text_;
  const std::vector<Phrase>& phrases_;
  const MeaningLookup& lookup_;
  TermBuilder builder_;
  // One for each phrase that has been compiled.
  std::vector<Term> terms_;
  // Terms point into the meanings, which a std::map never moves.
  std::map<std::string_view, Meaning> meanings_;
  // The node of each named formula.
  std::map<std::string_view, int> inlined_;
};

}  // namespace

absl::StatusOr<Expression> Compile(std::string_view text, const MeaningLookup& lookup) {
  NATGRAD_ASSIGN_OR_RETURN(const std::vector<Phrase> phrases, ParsePhrases(text));
  return Compiler(text, phrases, lookup).Run();
}

}  // namespace natgrad::formula
