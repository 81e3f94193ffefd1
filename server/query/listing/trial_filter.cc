#include "server/query/listing/trial_filter.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "server/query/listing/trial_field.h"

namespace natgrad::server {
namespace {

std::optional<double> NumberOfOption(const v1::Value& option) {
  if (option.has_real()) return option.real();
  if (option.has_integer()) return static_cast<double>(option.integer());
  return std::nullopt;
}

// Whether `word` spells this option as a number, a boolean or null.
bool SpellsLiteral(const std::string& word, const v1::Value& option) {
  if (option.has_boolean())
    return absl::EqualsIgnoreCase(word, option.boolean() ? "true" : "false");
  if (option.has_none()) {
    return absl::EqualsIgnoreCase(word, "null") || absl::EqualsIgnoreCase(word, "none");
  }
  double number = 0;
  return absl::SimpleAtod(word, &number) && NumberOfOption(option) == number;
}

// The position of the option that the operand names. Among options such as 1 and "1", quotes
// choose the text.
absl::StatusOr<int> OptionOperand(const FilterTerm& term, const TrialField& field) {
  const auto& options = field.options;
  const auto text = std::ranges::find_if(options, [&](const v1::Value& option) {
    return option.has_text() && option.text() == term.operand;
  });
  const auto literal = std::ranges::find_if(
      options, [&](const v1::Value& option) { return SpellsLiteral(term.operand, option); });
  const bool is_text =
      text != options.end() && (term.operand_is_quoted || literal == options.end());
  const auto found = is_text ? text : literal;
  if (found != options.end()) return static_cast<int>(found - options.begin());
  return FieldError("filter",
                    absl::StrCat("\"", term.operand, "\" is not an option of ", term.field));
}

// For each option, whether it passes the term. Options that are all numbers compare as numbers.
// Others compare by their positions, which only an ordinal puts in order.
absl::StatusOr<std::vector<bool>> PassingOptions(const FilterTerm& term, const TrialField& field) {
  const bool all_numbers = std::ranges::all_of(
      field.options, [](const v1::Value& option) { return NumberOfOption(option).has_value(); });
  std::vector<bool> passing;
  if (all_numbers && !term.TestsEquality()) {
    NATGRAD_ASSIGN_OR_RETURN(const double operand, NumberOperand(term));
    for (const v1::Value& option : field.options) {
      passing.push_back(term.Holds(NumberOfOption(option).value_or(0), operand));
    }
    return passing;
  }
  if (field.type == TrialField::Type::kChoice) {
    NATGRAD_RETURN_IF_ERROR(RequireEqualityTest(term, "the options of " + term.field));
  }
  NATGRAD_ASSIGN_OR_RETURN(const int operand, OptionOperand(term, field));
  for (int i = 0; i < field.options.size(); ++i) passing.push_back(term.Holds(i, operand));
  return passing;
}

// The operand in the form in which the field is read. Not for a field with options.
absl::StatusOr<FieldValue> PlainOperand(const FilterTerm& term, TrialField::Type type) {
  if (type == TrialField::Type::kText) return FieldValue(term.operand);
  double number = 0;
  if (type == TrialField::Type::kState) {
    NATGRAD_ASSIGN_OR_RETURN(number,
                             StateOperand(term, *v1::TrialState_descriptor(), "TRIAL_STATE_"));
  } else if (type == TrialField::Type::kBoolean) {
    NATGRAD_ASSIGN_OR_RETURN(number, BooleanOperand(term));
  } else {
    NATGRAD_ASSIGN_OR_RETURN(number, NumberOperand(term));
  }
  return FieldValue(number);
}

std::optional<Condition::Column> StoreColumnOf(const std::string& field) {
  if (absl::EqualsIgnoreCase(field, "id")) return Condition::Column::kId;
  if (absl::EqualsIgnoreCase(field, "state")) return Condition::Column::kState;
  if (absl::EqualsIgnoreCase(field, "value")) return Condition::Column::kValue;
  return std::nullopt;
}

}  // namespace

absl::StatusOr<TrialFilter> TrialFilter::Parse(const std::string& text, const v1::Spec& spec,
                                               const History& history) {
  NATGRAD_ASSIGN_OR_RETURN(const std::vector<FilterTerm> terms, ParseFilterTerms(text));
  TrialFilter filter;
  for (const FilterTerm& term : terms) {
    NATGRAD_RETURN_IF_ERROR(filter.Add(term, spec));
    NATGRAD_RETURN_IF_ERROR(CheckMetricIsKnown("filter", term.field, history));
  }
  return filter;
}

absl::StatusOr<TrialFilter> TrialFilter::ForAnySpace(const std::vector<FilterTerm>& terms,
                                                     const v1::Spec& spec) {
  TrialFilter filter;
  for (const FilterTerm& term : terms) {
    absl::Status added = filter.Add(term, spec);
    if (added.ok()) continue;
    if (!absl::StartsWithIgnoreCase(term.field, "params.")) return added;
    filter.tests_.emplace_back([](const v1::Trial& /*trial*/) { return false; });
  }
  return filter;
}

bool TrialFilter::Matches(const v1::Trial& trial) const {
  return std::ranges::all_of(tests_, [&](const auto& test) { return test(trial); });
}

absl::Status TrialFilter::Add(const FilterTerm& term, const v1::Spec& spec) {
  const absl::StatusOr<TrialField> field = FindTrialField(term.field, spec);
  if (!field.ok()) return FieldError("filter", std::string(field.status().message()));

  if (!field->options.empty()) {
    NATGRAD_ASSIGN_OR_RETURN(std::vector<bool> passing, PassingOptions(term, *field));
    tests_.emplace_back([read = field->read, passing = std::move(passing)](const v1::Trial& trial) {
      const std::optional<FieldValue> position = read(trial);
      return position && passing[static_cast<size_t>(std::get<double>(*position))];
    });
    return absl::OkStatus();
  }

  NATGRAD_ASSIGN_OR_RETURN(const FieldValue operand, PlainOperand(term, field->type));
  tests_.emplace_back([read = field->read, term, operand](const v1::Trial& trial) {
    const std::optional<FieldValue> value = read(trial);
    return value && term.Holds(*value, operand);
  });
  if (const std::optional<Condition::Column> column = StoreColumnOf(term.field)) {
    store_conditions_.push_back({*column, term.comparison, std::get<double>(operand)});
  }
  return absl::OkStatus();
}

}  // namespace natgrad::server
