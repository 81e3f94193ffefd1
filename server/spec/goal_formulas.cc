#include "server/spec/goal_formulas.h"

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "core/allowed/absent_values.h"
#include "core/registry.h"
#include "core/space/formulas/derived_values.h"
#include "server/spec/space_codec.h"

namespace natgrad::server {
namespace {

std::string NameInFormula(const std::string& name) {
  const absl::StatusOr<std::vector<std::string>> names = Formula::NamesIn(name);
  return names.ok() && *names == std::vector{name} ? name : absl::StrCat("`", name, "`");
}

std::string RuleFor(const v1::Constraint& limit) {
  const std::string name = NameInFormula(limit.metric());
  if (!limit.has_upper()) return absl::StrCat(name, " >= ", NumberText(limit.lower()));
  if (!limit.has_lower()) return absl::StrCat(name, " <= ", NumberText(limit.upper()));
  return absl::StrCat(NumberText(limit.lower()), " <= ", name, " <= ", NumberText(limit.upper()));
}

bool RuleCanRead(const Space& space, const DerivedValues::Entry& entry) {
  return entry.of_parameters && std::ranges::none_of(entry.formula.inputs(), [&](int input) {
           return std::holds_alternative<Curved>(space.parameters()[space.ParameterOf(input)].kind);
         });
}

absl::Status NeedsInactive(const std::string& name, const Parameter& parameter) {
  return FieldError(
      absl::StrCat("derived[\"", name, "\"]"),
      absl::StrCat("the goal needs this value, but it has none where \"", parameter.name,
                   "\" is inactive, so those trials would fail; give it one there, as in if(",
                   parameter.when, ", ", NameInFormula(parameter.name), ", 0)"));
}

}  // namespace

absl::Status CheckGoalFormulas(const v1::Spec& spec) {
  if (spec.derived().empty()) return absl::OkStatus();
  NATGRAD_ASSIGN_OR_RETURN(const SpaceCodec codec, SpaceCodec::Create(spec));
  const Space& space = codec.space();
  std::vector<std::string> needed;
  for (const v1::Objective& objective : spec.objectives()) needed.push_back(objective.metric());
  for (const v1::Constraint& limit : spec.constraints()) needed.push_back(limit.metric());
  NATGRAD_ASSIGN_OR_RETURN(const auto absent, FindAbsentValues(space, codec.grids(), needed));
  if (absent.empty()) return absl::OkStatus();
  const auto& [name, parameter] = *absent.begin();
  return NeedsInactive(name, space.parameters()[parameter]);
}

std::optional<Problem> WithLimitsAsRules(const v1::Spec& spec, Problem problem) {
  if (spec.algorithm() != "auto") return std::nullopt;
  SpaceFormulas formulas{.rules = {spec.rules().begin(), spec.rules().end()},
                         .derived = {spec.derived().begin(), spec.derived().end()}};
  for (const v1::Constraint& limit : spec.constraints()) {
    const DerivedValues::Entry* entry = problem.space.derived().Find(limit.metric());
    if (entry != nullptr && RuleCanRead(problem.space, *entry)) {
      formulas.rules.push_back(RuleFor(limit));
    }
  }
  if (std::ssize(formulas.rules) == spec.rules_size()) return std::nullopt;
  const absl::StatusOr<Space> space = Space::Create(problem.space.parameters(), formulas);
  if (!space.ok()) return std::nullopt;
  problem.space = *space;
  const absl::StatusOr<AllowedPoints> allowed = AllowedPointsOf(problem);
  if (!allowed.ok()) return std::nullopt;
  problem.allowed = *allowed;
  return problem;
}

}  // namespace natgrad::server
