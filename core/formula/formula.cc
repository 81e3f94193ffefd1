#include "core/formula/formula.h"

#include <algorithm>
#include <utility>

#include "base/status_macros.h"
#include "core/formula/comparisons.h"
#include "core/formula/compiler.h"
#include "core/formula/evaluation.h"
#include "core/formula/expression.h"
#include "core/formula/pieces.h"
#include "core/formula/range.h"
#include "core/formula/syntax.h"

namespace natgrad {

struct Formula::Program : formula::Expression {
  explicit Program(formula::Expression expression) : Expression(std::move(expression)) {}
};

absl::StatusOr<Formula> Formula::Parse(std::string_view text, const NameLookup& lookup) {
  const auto meaning_of = [&](std::string_view name) -> absl::StatusOr<formula::Meaning> {
    NATGRAD_ASSIGN_OR_RETURN(auto found, lookup(name));
    if (const Formula* named = std::get_if<Formula>(&found))
      return formula::Meaning(named->program_);
    return formula::Meaning(std::get<FormulaInput>(std::move(found)));
  };
  NATGRAD_ASSIGN_OR_RETURN(formula::Expression expression, formula::Compile(text, meaning_of));
  return Formula(std::make_shared<Program>(std::move(expression)));
}

absl::StatusOr<std::vector<std::string>> Formula::NamesIn(std::string_view text) {
  NATGRAD_ASSIGN_OR_RETURN(std::vector<formula::Phrase> phrases, formula::ParsePhrases(text));
  std::ranges::sort(phrases, {}, [](const formula::Phrase& phrase) { return phrase.token.begin; });
  std::vector<std::string> names;
  for (const formula::Phrase& phrase : phrases) {
    const formula::Token& token = phrase.token;
    const bool is_name =
        token.kind == formula::Token::Kind::kName || token.kind == formula::Token::Kind::kSubscript;
    if (is_name && std::ranges::find(names, token.word) == names.end())
      names.emplace_back(token.word);
  }
  return names;
}

bool Formula::is_condition() const { return program_->is_condition; }

const std::vector<int>& Formula::inputs() const { return program_->inputs; }

int Formula::size() const { return program_->nodes.size(); }

std::optional<double> Formula::Evaluate(FormulaValues values) const {
  return formula::Evaluate(*program_, values);
}

std::optional<double> Formula::Differentiate(FormulaValues values,
                                             std::vector<double>& slopes) const {
  return formula::Differentiate(*program_, values, slopes);
}

Interval Formula::Range(std::span<const Interval> inputs) const {
  return formula::Range(*program_, inputs);
}

std::optional<LinearForm> Formula::Linear() const { return formula::Linear(*program_); }

Formula Formula::Negated() const {
  formula::ExpressionBuilder builder;
  const int negated = builder.Add(formula::Operation::kNegate, builder.Copy(*program_));
  return Formula(std::make_shared<Program>(builder.Extract(negated)));
}

std::vector<Formula> Formula::Pieces(int limit) const {
  int64_t budget = formula::kSplittingBudget;
  formula::Split split = formula::SplitAtKinks(*program_, limit, budget);
  std::vector<Formula> pieces;
  pieces.reserve(split.pieces.size());
  for (formula::Expression& piece : split.pieces) {
    pieces.push_back(Formula(std::make_shared<Program>(std::move(piece))));
  }
  return pieces;
}

std::vector<Comparison> Formula::Comparisons() const {
  std::vector<Comparison> comparisons;
  if (!is_condition()) return comparisons;
  for (formula::ComparedExpression& part : formula::Comparisons(*program_)) {
    comparisons.push_back(
        {Formula(std::make_shared<Program>(std::move(part.excess))), part.relation});
  }
  return comparisons;
}

}  // namespace natgrad
