#include "core/space/formulas/parameter_names.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/suggestion.h"
#include "core/manifold/factory.h"
#include "core/space/formulas/derived_values.h"
#include "core/space/parameter_variables.h"

namespace natgrad {
namespace {

std::vector<OptionLabel> LabelsOrIndices(std::vector<OptionLabel> labels, int options) {
  while (std::ssize(labels) < options) labels.emplace_back(static_cast<double>(labels.size()));
  return labels;
}

}  // namespace

ParameterNames::ParameterNames(Space box) : box_(std::move(box)) {
  for (const Parameter& parameter : box_.parameters()) {
    parameters_.emplace(parameter.name, static_cast<int>(parameters_.size()));
  }
}

std::optional<FormulaInput> ParameterNames::Find(std::string_view name) const {
  const auto found = parameters_.find(std::string(name));
  if (found == parameters_.end()) return std::nullopt;
  const Parameter& parameter = box_.parameters()[found->second];
  const int width = box_.width(found->second);
  FormulaInput input{.first = box_.offset(found->second)};
  if (HasElements(parameter)) input.shape = {width};
  if (const Curved* curved = std::get_if<Curved>(&parameter.kind)) {
    const int columns = DescribeValues(*curved).columns;
    if (columns > 0) input.shape = {width / columns, columns};
  } else if (const Choice* choice = std::get_if<Choice>(&parameter.kind)) {
    input.options = LabelsOrIndices(choice->labels, choice->options);
  } else if (const Ordinal* ordinal = std::get_if<Ordinal>(&parameter.kind)) {
    input.options = LabelsOrIndices(ordinal->labels, ordinal->options);
  }
  return input;
}

NameLookup ParameterNames::WithoutMetrics(const DerivedValues& derived) const {
  return [this,
          &derived](std::string_view name) -> absl::StatusOr<std::variant<FormulaInput, Formula>> {
    if (std::optional<FormulaInput> input = Find(name)) return *std::move(input);
    const DerivedValues::Entry* entry = derived.Find(name);
    if (entry != nullptr && entry->of_parameters) return entry->formula;
    constexpr char kReason[] = "and a metric is not known before the evaluation";
    if (entry == nullptr) {
      if (const Parameter* owner = FindOwnerOfOption(std::string(name))) {
        return absl::InvalidArgumentError(absl::StrCat("is not a parameter; for the option of \"",
                                                       owner->name, "\", write '",
                                                       std::string(name), "' in quotes"));
      }
      return absl::InvalidArgumentError(absl::StrCat(
          "is not a parameter, ", kReason, "; ", Suggest(std::string(name), UsableNames(derived))));
    }
    const std::string& metric = derived.metric_names()[entry->formula.inputs().back() - size()];
    return absl::InvalidArgumentError(
        absl::StrCat("is derived from \"", metric, "\", which is not a parameter, ", kReason));
  };
}

const Parameter* ParameterNames::FindOwnerOfOption(const std::string& text) const {
  for (const Parameter& parameter : box_.parameters()) {
    const std::vector<OptionLabel> options = Find(parameter.name)->options;
    if (std::ranges::count(options, OptionLabel(text)) > 0) return &parameter;
  }
  return nullptr;
}

std::vector<std::string> ParameterNames::UsableNames(const DerivedValues& derived) const {
  std::vector<std::string> names;
  for (const Parameter& parameter : box_.parameters()) names.push_back(parameter.name);
  for (const DerivedValues::Entry& entry : derived.entries()) {
    if (entry.of_parameters) names.push_back(entry.name);
  }
  return names;
}

}  // namespace natgrad
