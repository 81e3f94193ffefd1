#include "core/space/formulas/derived_values.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "core/space/formulas/dependence_order.h"
#include "core/space/formulas/parameter_names.h"
#include "core/space/formulas/size_budget.h"
#include "core/space/parameter_variables.h"

namespace natgrad {
namespace {

using Positions = absl::flat_hash_map<std::string, int>;

// The names that the derived values define and use.
struct DerivedNames {
  std::vector<Dependent> dependents;
  Positions derived;  // Indices into `dependents`.
  std::vector<std::string> metric_names;
  Positions metrics;  // Indices into `metric_names`.
};

absl::Status Define(const std::string& name, const ParameterNames& parameters,
                    DerivedNames& names) {
  if (const absl::Status valid = CheckNameText(name); !valid.ok()) {
    return FieldError("derived", absl::StrCat("a name ", valid.message()));
  }
  const std::string field = absl::StrCat("derived[\"", name, "\"]");
  if (parameters.Contains(name)) return FieldError(field, "has the name of a parameter");
  names.derived[name] = static_cast<int>(names.dependents.size());
  names.dependents.push_back({name, field});
  return absl::OkStatus();
}

absl::Status NoteUses(const std::string& text, const ParameterNames& parameters,
                      Dependent& dependent, DerivedNames& names) {
  NATGRAD_ASSIGN_OR_RETURN(const std::vector<std::string> used, Formula::NamesIn(text));
  for (const std::string& name : used) {
    if (const auto other = names.derived.find(name); other != names.derived.end()) {
      dependent.uses.push_back(other->second);
    } else if (!parameters.Contains(name) &&
               names.metrics.emplace(name, static_cast<int>(names.metrics.size())).second) {
      names.metric_names.push_back(name);
    }
  }
  if (names.metrics.size() <= kMaxDerivedMetrics) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("the derived values use more than ", kMaxDerivedMetrics, " metrics"));
}

absl::StatusOr<DerivedNames> CollectNames(const ParameterNames& parameters,
                                          const std::map<std::string, std::string>& texts) {
  DerivedNames names;
  for (const auto& [name, text] : texts) NATGRAD_RETURN_IF_ERROR(Define(name, parameters, names));
  for (Dependent& dependent : names.dependents) {
    NATGRAD_RETURN_IF_ERROR(
        Within(dependent.field, NoteUses(texts.at(dependent.name), parameters, dependent, names)));
  }
  return names;
}

}  // namespace

absl::StatusOr<DerivedValues> DerivedValues::Create(
    const ParameterNames& parameters, const std::map<std::string, std::string>& texts) {
  if (texts.size() > kMaxDerivedValues) {
    return FieldError(
        "derived", absl::StrCat("has ", texts.size(), " values; the limit is ", kMaxDerivedValues));
  }
  NATGRAD_ASSIGN_OR_RETURN(DerivedNames names, CollectNames(parameters, texts));
  NATGRAD_ASSIGN_OR_RETURN(const std::vector<int> order,
                           DependenceOrder(names.dependents, kMaxDerivedDepth));
  std::vector<std::optional<Formula>> formulas(texts.size());
  const NameLookup lookup =
      [&](std::string_view view) -> absl::StatusOr<std::variant<FormulaInput, Formula>> {
    if (std::optional<FormulaInput> input = parameters.Find(view)) return *std::move(input);
    const std::string name(view);
    if (names.derived.contains(name)) {
      // Only a word such as `pi` is looked up before it is parsed, and then any answer refuses it.
      const std::optional<Formula>& formula = formulas[names.derived.at(name)];
      if (!formula) return FormulaInput();
      return *formula;
    }
    if (!names.metrics.contains(name)) return absl::NotFoundError("is not a name");
    return FormulaInput{.first = parameters.size() + names.metrics.at(name)};
  };
  SizeBudget budget;
  for (const int index : order) {
    const Dependent& dependent = names.dependents[index];
    absl::StatusOr<Formula> formula = Formula::Parse(texts.at(dependent.name), lookup);
    if (!formula.ok()) return Within(dependent.field, formula.status());
    NATGRAD_RETURN_IF_ERROR(Within(dependent.field, budget.Spend(*formula)));
    formulas[index] = *std::move(formula);
  }
  DerivedValues derived;
  for (size_t i = 0; i < formulas.size(); ++i) {
    const std::vector<int>& inputs = formulas[i]->inputs();
    derived.entries_.push_back(
        {.name = names.dependents[i].name,
         .formula = *formulas[i],
         .of_parameters = inputs.empty() || inputs.back() < parameters.size()});
  }
  derived.metric_names_ = std::move(names.metric_names);
  return derived;
}

const DerivedValues::Entry* DerivedValues::Find(std::string_view name) const {
  const auto entry = std::ranges::lower_bound(entries_, name, std::less<>(), &Entry::name);
  return entry != entries_.end() && entry->name == name ? &*entry : nullptr;
}

}  // namespace natgrad
