#include "core/analysis/text/polynomial_parser.h"

#include <cmath>
#include <cstdint>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "core/analysis/text/likely_mistakes.h"

namespace natgrad {
namespace {

// Limits that bound the stack and the work of parsing.
constexpr int kMaxNesting = 50;
constexpr int kMaxExponent = 64;
constexpr int64_t kMaxExpandedTerms = 1'000'000;

// A recursive descent parser, which multiplies out as it goes. Its grammar is:
//
// sum     = product, each further one after + or - or on a new line
// product = power, each further one after * or / or, within a line, side by side
// power   = signs, atom, and perhaps ^ with a whole number
// atom    = number | name | ( sum )
class PolynomialParser {
 public:
  PolynomialParser(const std::vector<PolynomialToken>& tokens,
                   const std::vector<TypedVariable>& variables)
      : next_(tokens.data()), variables_(variables) {
    for (const TypedVariable& variable : variables) spins_.emplace(variable.name, spins_.size());
  }

  absl::StatusOr<Polynomial> Parse() {
    if (next_->kind == Kind::kEnd) return absl::InvalidArgumentError("has no terms");
    NATGRAD_ASSIGN_OR_RETURN(Polynomial polynomial, Sum());
    if (next_->kind == Kind::kEnd) return polynomial;
    return next_->Is(',') ? next_->Error("unexpected comma; a decimal number has a point")
                          : Expected("an operator");
  }

 private:
  using Kind = PolynomialToken::Kind;

  absl::Status Expected(const char* what) const {
    return next_->Error(absl::StrCat(
        "expected ", what, ", but ",
        next_->kind == Kind::kEnd ? "the text ends" : "found \"" + next_->text + "\""));
  }

  bool Accept(char symbol) {
    if (!next_->Is(symbol)) return false;
    ++next_;
    return true;
  }

  bool AtAtom() const { return next_->named() || next_->kind == Kind::kNumber || next_->Is('('); }

  absl::StatusOr<Polynomial> Sum() {
    Polynomial sum;
    do {
      NATGRAD_ASSIGN_OR_RETURN(const Polynomial product, Product());
      sum.insert(sum.end(), product.begin(), product.end());
    } while (next_->Is('+') || next_->Is('-') || (next_->starts_line && AtAtom()));
    return Simplified(std::move(sum));
  }

  absl::StatusOr<Polynomial> Product() {
    NATGRAD_ASSIGN_OR_RETURN(Polynomial product, Power());
    while (true) {
      const PolynomialToken& at = *next_;
      if (!Accept('*') && !Accept('/')) {
        if (at.starts_line || !AtAtom()) return product;
        // A number cannot be a factor by juxtaposition, or "1 000" and a row of a table would pass
        // for products.
        if (at.kind == Kind::kNumber) return Expected("an operator");
      }
      NATGRAD_ASSIGN_OR_RETURN(Polynomial factor, Power());
      if (at.Is('/')) {
        if (factor.size() != 1 || !factor[0].monomial.empty()) {
          return at.Error("a divisor must be a number other than zero");
        }
        factor[0].coefficient = 1 / factor[0].coefficient;
      }
      NATGRAD_ASSIGN_OR_RETURN(product, Expand(product, factor, at));
    }
  }

  absl::StatusOr<Polynomial> Power() {
    double sign = 1;
    for (; next_->Is('+') || next_->Is('-'); ++next_) sign *= next_->Is('-') ? -1 : 1;
    const PolynomialToken& at = *next_;
    NATGRAD_ASSIGN_OR_RETURN(const Polynomial base, Atom());
    double exponent = 1;
    if (Accept('^')) {
      exponent = next_->number;
      if (next_->kind != Kind::kNumber || exponent != std::floor(exponent) ||
          exponent > kMaxExponent) {
        return next_->Error(absl::StrCat("an exponent is a whole number from 0 to ", kMaxExponent));
      }
      ++next_;
    }
    Polynomial power = {{{}, sign}};
    for (int i = 0; i < exponent; ++i) {
      NATGRAD_ASSIGN_OR_RETURN(power, Expand(power, base, at));
    }
    return power;
  }

  absl::StatusOr<Polynomial> Atom() {
    if (!AtAtom()) return Expected("a number, a variable or \"(\"");
    const PolynomialToken& token = *next_++;
    if (token.kind == Kind::kNumber) return Polynomial{{{}, token.number}};
    if (token.named()) {
      const int spin = spins_.at(token.text);
      return variables_[spin].bit ? Polynomial{{{}, 0.5}, {{spin}, 0.5}} : Polynomial{{{spin}, 1}};
    }
    if (++depth_ > kMaxNesting) {
      return token.Error(absl::StrCat("parentheses are nested more than ", kMaxNesting, " deep"));
    }
    NATGRAD_ASSIGN_OR_RETURN(Polynomial sum, Sum());
    --depth_;
    if (Accept(')')) return sum;
    return next_->kind == Kind::kEnd ? token.Error("the parenthesis is not closed")
                                     : Expected("\")\"");
  }

  absl::StatusOr<Polynomial> Expand(const Polynomial& left, const Polynomial& right,
                                    const PolynomialToken& at) {
    expanded_terms_ += left.size() * right.size();
    if (expanded_terms_ > kMaxExpandedTerms) {
      return at.Error(
          absl::StrCat("multiplying out takes more than ", kMaxExpandedTerms, " terms"));
    }
    Polynomial product;
    for (const Term& first : left) {
      for (const Term& second : right) {
        const Term& term = product.emplace_back(Term{Multiply(first.monomial, second.monomial),
                                                     first.coefficient * second.coefficient});
        if (term.monomial.size() > kMaxTypedOrder) {
          return at.Error(absl::StrCat("a term has more than ", kMaxTypedOrder, " variables"));
        }
        if (!(std::abs(term.coefficient) <= kMaxTypedCoefficient)) {
          return at.Error(absl::StrCat("a coefficient is larger than ", kMaxTypedCoefficient));
        }
      }
    }
    return Simplified(std::move(product));
  }

  const PolynomialToken* next_;
  const std::vector<TypedVariable>& variables_;
  absl::flat_hash_map<std::string, int> spins_;
  int depth_ = 0;
  int64_t expanded_terms_ = 0;
};

}  // namespace

absl::StatusOr<TypedPolynomial> ParsePolynomial(std::string_view text) {
  if (text.size() > kMaxPolynomialBytes) {
    return absl::InvalidArgumentError(
        absl::StrCat("has ", text.size(), " bytes; the limit is ", kMaxPolynomialBytes));
  }
  NATGRAD_ASSIGN_OR_RETURN(std::vector<PolynomialToken> tokens, TokenizePolynomial(text));
  TypedPolynomial typed;
  NATGRAD_ASSIGN_OR_RETURN(typed.variables, ExtractVariables(tokens));
  NATGRAD_RETURN_IF_ERROR(RefuseLikelyMistakes(tokens));
  NATGRAD_ASSIGN_OR_RETURN(typed.polynomial, PolynomialParser(tokens, typed.variables).Parse());
  return typed;
}

}  // namespace natgrad
