#include "core/space/formulas/parameter_names.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "core/manifold/factory.h"
#include "core/space/formulas/derived_values.h"
#include "core/space/parameter_variables.h"

namespace natgrad {
namespace {

constexpr int kMaxListedNames = 20;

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
      return absl::InvalidArgumentError(
          absl::StrCat("is not a parameter, ", kReason, "; the parameters are ", ListNames()));
    }
    const std::string& metric = derived.metric_names()[entry->formula.inputs().back() - size()];
    return absl::InvalidArgumentError(
        absl::StrCat("is derived from \"", metric, "\", which is not a parameter, ", kReason));
  };
}

std::string ParameterNames::ListNames() const {
  const std::vector<Parameter>& parameters = box_.parameters();
  std::string list = parameters.front().name;
  for (int i = 1; i < std::min<int>(parameters.size(), kMaxListedNames); ++i) {
    absl::StrAppend(&list, ", ", parameters[i].name);
  }
  return parameters.size() > kMaxListedNames ? list + ", ..." : list;
}

}  // namespace natgrad
