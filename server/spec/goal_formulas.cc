#include "server/spec/goal_formulas.h"

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "core/allowed/absent_values.h"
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
  if (limit.lower() == limit.upper()) return absl::StrCat(name, " == ", NumberText(limit.upper()));
  return absl::StrCat(NumberText(limit.lower()), " <= ", name, " <= ", NumberText(limit.upper()));
}

// A rule cannot read a manifold, so a limit is the only way to bound a formula that does.
bool RuleCanRead(const Space& space, const DerivedValues::Entry& entry) {
  return entry.of_parameters && std::ranges::none_of(entry.formula.inputs(), [&](int input) {
           return std::holds_alternative<Curved>(space.parameters()[space.ParameterOf(input)].kind);
         });
}

absl::Status CheckIsNoRule(const Space& space, const v1::Constraint& limit) {
  const DerivedValues::Entry* entry = space.derived().Find(limit.metric());
  if (entry == nullptr || !RuleCanRead(space, *entry)) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      "\"", limit.metric(),
      "\" depends on parameters alone, so a limit would spend evaluations on points that are "
      "known to break it; write the rule \"",
      RuleFor(limit), "\" instead"));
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
  std::vector<std::string> needed = {spec.objectives(0).metric()};
  for (int i = 0; i < spec.constraints_size(); ++i) {
    NATGRAD_RETURN_IF_ERROR(
        Within(absl::StrCat("constraints[", i, "]"), CheckIsNoRule(space, spec.constraints(i))));
    needed.push_back(spec.constraints(i).metric());
  }
  NATGRAD_ASSIGN_OR_RETURN(const auto absent, FindAbsentValues(space, codec.grids(), needed));
  if (absent.empty()) return absl::OkStatus();
  const auto& [name, parameter] = *absent.begin();
  return NeedsInactive(name, space.parameters()[parameter]);
}

}  // namespace natgrad::server
