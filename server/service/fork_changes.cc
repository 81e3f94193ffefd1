#include "server/service/fork_changes.h"

#include <algorithm>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "server/spec/limits.h"

namespace natgrad::server {
namespace {

template <typename Bounded>
void MoveScalarBounds(const v1::BoundsChange& change, Bounded& scalar) {
  if (change.has_lower()) scalar.set_lower(change.lower());
  if (change.has_upper()) scalar.set_upper(change.upper());
}

template <typename Bounded>
void MoveVectorBounds(const v1::BoundsChange& change, Bounded& vector) {
  if (change.has_lower()) {
    vector.clear_lower();
    vector.add_lower(change.lower());
  }
  if (change.has_upper()) {
    vector.clear_upper();
    vector.add_upper(change.upper());
  }
}

absl::Status ChangeSpace(const v1::SessionChanges& changes, v1::Spec& spec) {
  absl::flat_hash_map<std::string, v1::Parameter*> by_name;
  for (v1::Parameter& parameter : *spec.mutable_parameters()) {
    by_name[parameter.name()] = &parameter;
  }
  const auto find = [&by_name](const std::string& field,
                               const std::string& name) -> absl::StatusOr<v1::Parameter*> {
    NATGRAD_RETURN_IF_ERROR(CheckName(field, name));
    const auto found = by_name.find(name);
    if (found != by_name.end()) return found->second;
    return FieldError(field, absl::StrCat("\"", name, "\" is no parameter of the source"));
  };

  for (int i = 0; i < changes.parameters_size(); ++i) {
    const v1::Parameter& replacement = changes.parameters(i);
    NATGRAD_ASSIGN_OR_RETURN(v1::Parameter* const parameter,
                             find(absl::StrCat("parameters[", i, "].name"), replacement.name()));
    *parameter = replacement;
  }
  for (int i = 0; i < changes.bounds_size(); ++i) {
    const v1::BoundsChange& change = changes.bounds(i);
    const std::string field = absl::StrCat("bounds[", i, "]");
    NATGRAD_ASSIGN_OR_RETURN(v1::Parameter* const parameter,
                             find(field + ".parameter", change.parameter()));
    if (parameter->has_real()) {
      MoveScalarBounds(change, *parameter->mutable_real());
    } else if (parameter->has_integer()) {
      MoveScalarBounds(change, *parameter->mutable_integer());
    } else if (parameter->has_vector()) {
      MoveVectorBounds(change, *parameter->mutable_vector());
    } else if (parameter->has_mixture()) {
      MoveVectorBounds(change, *parameter->mutable_mixture());
    } else {
      return FieldError(field, absl::StrCat("\"", change.parameter(),
                                            "\" is no real, integer, vector or mixture"));
    }
  }
  return absl::OkStatus();
}

// A metric may have several entries in a spec. The new entry takes the place of the first, so that
// the spec equals that of a job file in which the limit was edited.
void ReplaceConstraint(const v1::Constraint& replacement, v1::Spec& spec) {
  auto& constraints = *spec.mutable_constraints();
  const auto has_same_metric = [&replacement](const v1::Constraint& constraint) {
    return constraint.metric() == replacement.metric();
  };
  const auto position = std::ranges::find_if(constraints, has_same_metric) - constraints.begin();
  constraints.erase(std::remove_if(constraints.begin(), constraints.end(), has_same_metric),
                    constraints.end());
  if (!replacement.has_lower() && !replacement.has_upper()) return;
  *constraints.Add() = replacement;
  std::rotate(constraints.begin() + position, constraints.end() - 1, constraints.end());
}

void ChangeObjective(const v1::Objective& change, v1::Session& session) {
  v1::Objective& objective = *session.mutable_spec()->mutable_objectives(0);
  const v1::Objective before = objective;
  objective.MergeFrom(change);
  if (objective.metric() != before.metric() || objective.direction() != before.direction()) {
    session.mutable_budget()->clear_target();
  }
}

void ChangeSearch(const v1::SessionChanges& changes, v1::Spec& spec) {
  if (!changes.algorithm().empty() && changes.algorithm() != spec.algorithm()) {
    spec.set_algorithm(changes.algorithm());
    spec.clear_options();
  }
  if (changes.has_options()) *spec.mutable_options() = changes.options();
  if (changes.has_seed()) spec.set_seed(changes.seed());
}

void ChangeBudget(const v1::Budget& change, v1::Budget& budget) {
  // Merging two durations would mix the seconds of one with the nanoseconds of the other.
  if (change.has_max_duration()) budget.clear_max_duration();
  budget.MergeFrom(change);
}

}  // namespace

absl::StatusOr<v1::Session> ApplyChanges(const v1::Session& source,
                                         const v1::SessionChanges& changes) {
  v1::Session session;
  session.set_id(changes.id());
  *session.mutable_spec() = source.spec();
  *session.mutable_budget() = source.budget();
  NATGRAD_RETURN_IF_ERROR(ChangeSpace(changes, *session.mutable_spec()));
  for (const v1::Constraint& constraint : changes.constraints()) {
    ReplaceConstraint(constraint, *session.mutable_spec());
  }
  ChangeObjective(changes.objective(), session);
  ChangeSearch(changes, *session.mutable_spec());
  ChangeBudget(changes.budget(), *session.mutable_budget());
  return session;
}

}  // namespace natgrad::server
