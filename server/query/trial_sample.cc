#include "server/query/trial_sample.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <string>

#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "core/space/formulas/conditions.h"
#include "server/spec/space_codec.h"

namespace natgrad::server {
namespace {

// The most columns each of variables, metrics and constraints. The number was not tuned: it trades
// what one plot can show against the size of an overview.
constexpr int kMostColumns = 12;

// Returns the metrics to show, apart from the first objective: the other objectives, then those
// with a declared constraint, and then the rest by name.
std::vector<std::string> MetricNames(const std::vector<v1::Trial>& trials, const v1::Spec& spec) {
  std::vector<std::string> names;
  const auto add = [&](const std::string& name) {
    if (names.size() < kMostColumns && name != spec.objectives(0).metric() &&
        std::ranges::find(names, name) == names.end()) {
      names.push_back(name);
    }
  };
  for (const v1::Objective& objective : spec.objectives()) add(objective.metric());
  for (const v1::Constraint& constraint : spec.constraints()) add(constraint.metric());
  std::set<std::string> told;
  for (const v1::Trial& trial : trials) {
    if (trial.stopped_early()) continue;
    for (const auto& [name, value] : trial.metrics()) told.insert(name);
  }
  std::ranges::for_each(told, add);
  return names;
}

// A trial that was stopped early has NaN, since a plot would show its numbers from mid-run as
// results.
void AddMetrics(const std::vector<v1::Trial>& trials, const v1::Spec& spec,
                v1::TrialSample& sample) {
  for (const std::string& name : MetricNames(trials, spec)) {
    v1::Column& column = *sample.add_metrics();
    column.set_name(name);
    for (const v1::Trial& trial : trials) {
      const bool is_known = !trial.stopped_early() && trial.metrics().contains(name);
      column.add_values(is_known ? trial.metrics().at(name) : NAN);
    }
  }
}

void AddConstraints(const std::vector<v1::Trial>& trials, v1::TrialSample& sample) {
  int count = 0;
  for (const v1::Trial& trial : trials) count = std::max(count, trial.constraints_size());
  for (int i = 0; i < std::min(count, kMostColumns); ++i) {
    v1::Column& column = *sample.add_constraints();
    column.set_name(absl::StrCat("constraints[", i, "]"));
    for (const v1::Trial& trial : trials) {
      column.add_values(i < trial.constraints_size() ? trial.constraints(i) : NAN);
    }
  }
}

}  // namespace

absl::StatusOr<v1::TrialSample> Tabulate(const std::vector<v1::Trial>& trials, const v1::Spec& spec,
                                         int first_variable) {
  NATGRAD_ASSIGN_OR_RETURN(const SpaceCodec codec, SpaceCodec::Create(spec));
  const int count = codec.space().size();
  if (first_variable < 0 || first_variable >= count) {
    return FieldError("first_variable",
                      absl::StrCat("is ", first_variable, "; it must be from 0 to ", count - 1));
  }
  v1::TrialSample sample;
  sample.set_variable_count(count);
  for (int i = first_variable; i < std::min(count, first_variable + kMostColumns); ++i) {
    sample.add_variables()->set_name(codec.space().VariableName(i));
  }
  const bool any_stopped = std::ranges::any_of(trials, &v1::Trial::stopped_early);
  for (const v1::Trial& trial : trials) {
    sample.add_ids(trial.id());
    if (any_stopped) sample.add_stopped_early(trial.stopped_early());
    sample.add_states(trial.state());
    sample.add_feasible(trial.feasible());
    sample.add_values(trial.has_value() ? trial.value() : NAN);
    NATGRAD_ASSIGN_OR_RETURN(const Point point, codec.Decode(trial.params()));
    const std::vector<bool> inactive = codec.space().conditions().InactiveVariables(point);
    for (int i = 0; i < sample.variables_size(); ++i) {
      const int position = first_variable + i;
      sample.mutable_variables(i)->add_values(inactive[position] ? NAN : point[position]);
    }
  }
  AddMetrics(trials, spec, sample);
  AddConstraints(trials, sample);
  return sample;
}

}  // namespace natgrad::server
