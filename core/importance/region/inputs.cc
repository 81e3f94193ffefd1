#include "core/importance/region/inputs.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "absl/strings/str_join.h"
#include "core/manifold/manifold.h"
#include "core/space/formulas/rules.h"

namespace natgrad::importance {
namespace {

bool IsCurved(const Space& space, int position) {
  return std::holds_alternative<Curved>(space.parameters()[space.ParameterOf(position)].kind);
}

bool IsEquality(const RulePart& part) {
  return part.comparison.relation == Comparison::Relation::kEqual;
}

// Returns a label for each variable, which the variables of one input share.
std::vector<int> LabelGroups(const Space& space) {
  std::vector<int> labels(space.size());
  std::iota(labels.begin(), labels.end(), 0);
  for (const PlacedManifold& placed : space.manifolds()) {
    std::fill_n(labels.begin() + placed.offset, placed.manifold->size(), placed.offset);
  }
  for (const RulePart& part : space.rules().parts()) {
    if (!IsEquality(part)) continue;
    std::optional<int> common;
    for (const int position : part.comparison.excess.inputs()) {
      if (space.variable(position).fixed()) continue;
      const int label = labels[position];
      if (!common) common = label;
      std::ranges::replace(labels, label, *common);
    }
  }
  return labels;
}

// Names each parameter whose free variables are all among `positions`, and the other variables.
std::string NameOfGroup(const Space& space, const std::vector<int>& positions) {
  std::vector<std::string> names;
  for (const int position : positions) {
    const int parameter = space.ParameterOf(position);
    const auto belongs = [&](int other) { return space.ParameterOf(other) == parameter; };
    const bool whole = std::ranges::count_if(positions, belongs) ==
                       std::ranges::count_if(space.free_variables(), belongs);
    std::string name = whole ? space.parameters()[parameter].name : space.VariableName(position);
    if (names.empty() || names.back() != name) names.push_back(std::move(name));
  }
  return absl::StrJoin(names, " & ");
}

std::vector<int> BreakableParts(const Space& space, const Input& input) {
  const auto is_own = [&](int position) {
    return std::ranges::binary_search(input.positions, position);
  };
  // A variable that a condition reads can switch any rule on.
  const bool deciding = std::ranges::any_of(space.conditions().deciding_variables(), is_own);
  std::vector<int> parts;
  for (int i = 0; i < std::ssize(space.rules().parts()); ++i) {
    const RulePart& part = space.rules().parts()[i];
    if (part.rule == kMixtureSum) continue;
    const bool reads = std::ranges::any_of(part.comparison.excess.inputs(), is_own);
    if (deciding || (reads && !(input.is_group && IsEquality(part)))) parts.push_back(i);
  }
  return parts;
}

}  // namespace

std::vector<Input> InputsOf(const Space& space) {
  const std::vector<int> labels = LabelGroups(space);
  std::map<int, std::vector<int>> groups;
  for (const int position : space.free_variables()) groups[labels[position]].push_back(position);
  std::vector<Input> inputs;
  for (const auto& [label, positions] : groups) {
    const bool is_group = positions.size() > 1 || IsCurved(space, positions[0]);
    Input input{.name = is_group ? NameOfGroup(space, positions) : space.VariableName(positions[0]),
                .positions = positions,
                .is_group = is_group};
    input.rule_parts = BreakableParts(space, input);
    inputs.push_back(std::move(input));
  }
  return inputs;
}

std::optional<int> FirstBrokenPart(const Space& space, std::span<const int> rule_parts,
                                   const Point& point) {
  if (rule_parts.empty()) return std::nullopt;
  const std::vector<bool> inactive = space.conditions().InactiveVariables(point);
  for (const int part : rule_parts) {
    if (!space.rules().PartHolds(part, point, inactive)) return part;
  }
  return std::nullopt;
}

double ToOwnScale(const Variable& variable, double value) {
  return variable.log() ? std::log(value) : value;
}

double FromOwnScale(const Variable& variable, double place) {
  return variable.Nearest(variable.log() ? std::exp(place) : place);
}

std::vector<double> EvenValues(const Variable& variable, double from, double to, int count) {
  std::vector<double> values = {from};
  const double first = ToOwnScale(variable, from);
  const double last = ToOwnScale(variable, to);
  for (int i = 1; i < count - 1; ++i) {
    const double value = FromOwnScale(variable, std::lerp(first, last, i / (count - 1.0)));
    if (value != values.back() && std::min(from, to) < value && value < std::max(from, to)) {
      values.push_back(value);
    }
  }
  if (to != from) values.push_back(to);
  return values;
}

}  // namespace natgrad::importance
