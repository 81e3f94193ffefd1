#include "server/service/fork_changes.h"

#include <algorithm>
#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "server/spec/goal.h"
#include "server/spec/limits.h"
#include "server/spec/map_entries.h"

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

using ParametersByName = absl::flat_hash_map<std::string, v1::Parameter*>;

ParametersByName IndexParameters(v1::Spec& spec) {
  ParametersByName by_name;
  for (v1::Parameter& parameter : *spec.mutable_parameters()) {
    by_name[parameter.name()] = &parameter;
  }
  return by_name;
}

std::string NoSuchParameter(const std::string& name) {
  return absl::StrCat("\"", name, "\" is no parameter of the source");
}

absl::Status ChangeParameters(const v1::SessionChanges& changes, v1::Spec& spec) {
  ParametersByName by_name = IndexParameters(spec);
  for (int i = 0; i < changes.parameters_size(); ++i) {
    const v1::Parameter& changed = changes.parameters(i);
    const std::string field = absl::StrCat("parameters[", i, "].name");
    NATGRAD_RETURN_IF_ERROR(CheckName(field, changed.name()));
    if (!by_name.contains(changed.name())) {
      if (changed.when().empty()) {
        return FieldError(field, NoSuchParameter(changed.name()) +
                                     "; a new one needs a `when`, since only results in which it "
                                     "is inactive can be copied");
      }
      by_name[changed.name()] = spec.add_parameters();
    }
    *by_name[changed.name()] = changed;
  }
  return absl::OkStatus();
}

absl::Status ChangeBounds(const v1::SessionChanges& changes, v1::Spec& spec) {
  const ParametersByName by_name = IndexParameters(spec);
  for (int i = 0; i < changes.bounds_size(); ++i) {
    const v1::BoundsChange& change = changes.bounds(i);
    const std::string field = absl::StrCat("bounds[", i, "]");
    NATGRAD_RETURN_IF_ERROR(CheckName(field + ".parameter", change.parameter()));
    if (!by_name.contains(change.parameter())) {
      return FieldError(field + ".parameter", NoSuchParameter(change.parameter()));
    }
    v1::Parameter* const parameter = by_name.at(change.parameter());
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

absl::Status ChangeRules(const v1::SessionChanges& changes, v1::Spec& spec) {
  auto& rules = *spec.mutable_rules();
  absl::flat_hash_set<std::string> kept(rules.begin(), rules.end());
  for (int i = 0; i < changes.dropped_rules_size(); ++i) {
    if (kept.erase(changes.dropped_rules(i)) == 0) {
      return FieldError(absl::StrCat("dropped_rules[", i, "]"), "is no rule of the source");
    }
  }
  if (changes.clear_rules()) kept.clear();
  const auto is_dropped = [&kept](const std::string& rule) { return !kept.contains(rule); };
  rules.erase(std::remove_if(rules.begin(), rules.end(), is_dropped), rules.end());
  for (const std::string& rule : changes.added_rules()) {
    if (!kept.contains(rule)) spec.add_rules(rule);
  }
  return absl::OkStatus();
}

absl::Status ChangeDerived(const std::string& name, const std::string& formula, v1::Spec& spec) {
  NATGRAD_RETURN_IF_ERROR(CheckName("derived", name));
  if (!formula.empty()) {
    (*spec.mutable_derived())[name] = formula;
  } else if (spec.mutable_derived()->erase(name) == 0) {
    return FieldError(absl::StrCat("derived[\"", name, "\"]"), "is no derived value of the source");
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

// Takes what `change` leaves unset from the objective that has its metric, or else from the first.
v1::Objective OnlyObjective(const v1::Objective& change, const v1::Spec& spec) {
  const auto named = std::ranges::find(spec.objectives(), change.metric(), &v1::Objective::metric);
  v1::Objective objective = named == spec.objectives().end() ? spec.objectives(0) : *named;
  objective.clear_threshold();
  objective.MergeFrom(change);
  return objective;
}

// The objectives may still lack their defaults.
bool SeekTheSame(const v1::Objective& left, const v1::Objective& right) {
  const auto meaning = [](const v1::Objective& objective) {
    return std::pair<std::string, bool>(
        objective.metric().empty() ? kValueMetric : objective.metric(),
        objective.direction() == v1::DIRECTION_MAXIMIZE);
  };
  return meaning(left) == meaning(right);
}

absl::Status ChangeObjectives(const v1::SessionChanges& changes, v1::Session& session) {
  if (changes.has_objective() && !changes.objectives().empty()) {
    return FieldError("objectives", "must not be given together with objective");
  }
  auto objectives = changes.objectives();
  if (changes.has_objective()) {
    if (changes.objective().metric().empty() && session.spec().objectives_size() > 1) {
      return FieldError("objective.metric",
                        "is required, as the session has several objectives; name the one to keep, "
                        "or give all of them with their directions as objectives");
    }
    *objectives.Add() = OnlyObjective(changes.objective(), session.spec());
  }
  if (objectives.empty()) return absl::OkStatus();
  if (!std::ranges::equal(objectives, session.spec().objectives(), SeekTheSame)) {
    session.mutable_budget()->clear_target();
  }
  *session.mutable_spec()->mutable_objectives() = std::move(objectives);
  return absl::OkStatus();
}

void ChangeSearch(const v1::SessionChanges& changes, v1::Spec& spec) {
  if (!changes.algorithm().empty() && changes.algorithm() != spec.algorithm()) {
    spec.set_algorithm(changes.algorithm());
    spec.clear_options();
  }
  if (changes.has_options()) *spec.mutable_options() = changes.options();
  if (spec.options().fields().empty() && changes.has_options()) spec.clear_options();
  if (changes.has_seed()) spec.set_seed(changes.seed());
  if (spec.objectives_size() > 1) spec.clear_stop_early();
  if (changes.has_stop_early()) spec.set_stop_early(changes.stop_early());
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
  v1::Spec& spec = *session.mutable_spec();
  NATGRAD_RETURN_IF_ERROR(ChangeParameters(changes, spec));
  NATGRAD_RETURN_IF_ERROR(ChangeBounds(changes, spec));
  NATGRAD_RETURN_IF_ERROR(ChangeRules(changes, spec));
  NATGRAD_RETURN_IF_ERROR(CheckEntries(changes.derived(), [&spec](auto& name, auto& formula) {
    return ChangeDerived(name, formula, spec);
  }));
  for (const v1::Constraint& constraint : changes.constraints()) {
    ReplaceConstraint(constraint, spec);
  }
  NATGRAD_RETURN_IF_ERROR(ChangeObjectives(changes, session));
  ChangeSearch(changes, spec);
  ChangeBudget(changes.budget(), *session.mutable_budget());
  return session;
}

}  // namespace natgrad::server
