#include "core/space/formulas/rules.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "core/space/formulas/rule_tolerance.h"
#include "core/space/formulas/size_budget.h"

namespace natgrad {
namespace {

std::string RuleField(int rule) { return absl::StrCat("rules[", rule, "]"); }

absl::Status CheckReadsNoManifold(const Formula& rule, const Space& box) {
  for (const int variable : rule.inputs()) {
    const Parameter& parameter = box.parameters()[box.ParameterOf(variable)];
    if (!std::holds_alternative<Curved>(parameter.kind)) continue;
    return absl::InvalidArgumentError(absl::StrCat(
        "uses \"", parameter.name,
        "\", which lies on a manifold; make the formula a derived value and put a limit on that"));
  }
  return absl::OkStatus();
}

absl::Status CheckEqualityIsLinear(const Comparison& comparison, const Space& box) {
  if (comparison.relation != Comparison::Relation::kEqual ||
      !ReadsContinuous(comparison.excess, box) || comparison.excess.Linear()) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(
      "an equality on continuous parameters must be linear, and must not depend on an option; "
      "solve it for one parameter and make that a derived value, or allow a band with two "
      "inequalities");
}

absl::StatusOr<std::vector<Comparison>> ParseRule(const std::string& text, const Space& box,
                                                  const NameLookup& lookup, SizeBudget& budget) {
  NATGRAD_ASSIGN_OR_RETURN(const Formula rule, Formula::Parse(text, lookup));
  if (!rule.is_condition()) {
    return absl::InvalidArgumentError(
        "is a number, but must be a condition, such as \"a + b <= 3\"");
  }
  NATGRAD_RETURN_IF_ERROR(CheckReadsNoManifold(rule, box));
  std::vector<Comparison> comparisons = rule.Comparisons();
  for (const Comparison& comparison : comparisons) {
    NATGRAD_RETURN_IF_ERROR(CheckEqualityIsLinear(comparison, box));
    NATGRAD_RETURN_IF_ERROR(budget.Spend(comparison.excess));
  }
  return comparisons;
}

absl::StatusOr<Comparison> SumOfMixture(const Space& box, int parameter) {
  const FormulaInput shares{.first = box.offset(parameter), .shape = {box.width(parameter)}};
  const NameLookup lookup = [&](std::string_view) -> std::variant<FormulaInput, Formula> {
    return shares;
  };
  NATGRAD_ASSIGN_OR_RETURN(const Formula rule, Formula::Parse("sum(shares) == 1", lookup));
  return rule.Comparisons().front();
}

}  // namespace

absl::StatusOr<Rules> Rules::Create(const Space& box, const Conditions& conditions,
                                    const std::vector<std::string>& texts,
                                    const NameLookup& lookup) {
  if (texts.size() > kMaxRules) {
    return FieldError("rules",
                      absl::StrCat("has ", texts.size(), " rules; the limit is ", kMaxRules));
  }
  Rules rules;
  rules.box_ = box;
  rules.conditions_ = conditions;
  rules.texts_ = texts;
  SizeBudget budget;
  for (int i = 0; i < std::ssize(texts); ++i) {
    const absl::StatusOr<std::vector<Comparison>> parsed = ParseRule(texts[i], box, lookup, budget);
    if (!parsed.ok()) return Within(RuleField(i), parsed.status());
    for (const Comparison& comparison : *parsed) rules.parts_.push_back({comparison, i});
    if (rules.parts_.size() <= kMaxRuleParts) continue;
    return FieldError(RuleField(i), absl::StrCat("with the rules before it, has more than ",
                                                 kMaxRuleParts, " comparisons"));
  }
  for (int i = 0; i < std::ssize(box.parameters()); ++i) {
    if (!std::holds_alternative<Mixture>(box.parameters()[i].kind)) continue;
    NATGRAD_ASSIGN_OR_RETURN(Comparison sum, SumOfMixture(box, i));
    rules.parts_.push_back({std::move(sum), kMixtureSum});
  }
  NATGRAD_RETURN_IF_ERROR(rules.CheckFirstGuesses());
  return rules;
}

// A rule that needs a variable without a first guess may still be met by choosing that variable.
absl::Status Rules::CheckFirstGuesses() const {
  if (texts_.empty() || !box_.has_initial()) return absl::OkStatus();
  Point guess;
  std::vector<bool> unknown;
  for (const Variable& variable : box_.variables()) {
    guess.push_back(variable.initial().value_or(variable.Nearest(0)));
    unknown.push_back(!variable.initial() && !variable.fixed());
  }
  conditions_.FlagInactive(guess, unknown);
  const RulePart* broken = FindBrokenPart({guess, &unknown});
  if (broken == nullptr) return absl::OkStatus();
  return FieldError(RuleField(broken->rule), "the first guess (`initial`) breaks " +
                                                 DescribePart(*broken, {guess, &unknown}));
}

bool Rules::Hold(const Point& point) const {
  if (parts_.empty()) return true;
  const std::vector<bool> inactive = conditions_.InactiveVariables(point);
  for (int part = 0; part < std::ssize(parts_); ++part) {
    if (!PartHolds(part, point, inactive)) return false;
  }
  return true;
}

bool Rules::PartHolds(int part, const Point& point, const std::vector<bool>& inactive) const {
  return ComparisonHolds(parts_[part].comparison, box_, {point, &inactive}, PointSource::kComputed);
}

std::optional<int> Rules::FirstBroken(const Point& point) const {
  if (texts_.empty()) return std::nullopt;
  const std::vector<bool> inactive = conditions_.InactiveVariables(point);
  const RulePart* broken = FindBrokenPart({point, &inactive});
  return broken == nullptr ? std::nullopt : std::optional(broken->rule);
}

std::string Rules::DescribeBroken(const Point& point) const {
  const std::vector<bool> inactive = conditions_.InactiveVariables(point);
  return DescribePart(*FindBrokenPart({point, &inactive}), {point, &inactive});
}

std::string Rules::DescribePart(const RulePart& broken, FormulaValues values) const {
  return absl::StrCat("\"", texts_[broken.rule], "\"",
                      DescribeMiss(broken.comparison, box_, values));
}

const RulePart* Rules::FindBrokenPart(FormulaValues values) const {
  const auto broken = std::ranges::find_if(parts_, [&](const RulePart& part) {
    return part.rule != kMixtureSum &&
           !ComparisonHolds(part.comparison, box_, values, PointSource::kTyped);
  });
  return broken == parts_.end() ? nullptr : &*broken;
}

}  // namespace natgrad
