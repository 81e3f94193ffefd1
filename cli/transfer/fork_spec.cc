#include "cli/transfer/fork_spec.h"

#include <algorithm>
#include <optional>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "cli/flag_values.h"
#include "client/table/cell.h"
#include "client/worker/job/suggestion.h"

namespace natgrad::cli {
namespace {

struct NamedRange {
  std::string name;
  std::optional<double> lower;
  std::optional<double> upper;
};

absl::StatusOr<NamedRange> ParseRange(const std::string& flag, const std::string& text) {
  NATGRAD_ASSIGN_OR_RETURN(const Setting setting, SplitSetting(flag, text));
  const std::vector<std::string> sides = absl::StrSplit(setting.value, ':');
  if (sides.size() != 2) return FieldError(flag, table::Quoted(text) + " must be NAME=LOW:HIGH");
  NamedRange range{.name = setting.name};
  if (!sides[0].empty()) {
    NATGRAD_ASSIGN_OR_RETURN(range.lower, FlagNumber(flag, sides[0]));
  }
  if (!sides[1].empty()) {
    NATGRAD_ASSIGN_OR_RETURN(range.upper, FlagNumber(flag, sides[1]));
  }
  return range;
}

template <typename Bounded>
void SetRange(const NamedRange& range, Bounded& bounded) {
  if (range.lower) bounded.set_lower(*range.lower);
  if (range.upper) bounded.set_upper(*range.upper);
}

void SetAll(std::optional<double> bound, google::protobuf::RepeatedField<double>& bounds) {
  if (!bound) return;
  bounds.Clear();
  bounds.Add(*bound);
}

absl::Status ChangeBounds(const NamedRange& range, v1::Spec& spec) {
  std::vector<std::string> names;
  for (v1::Parameter& parameter : *spec.mutable_parameters()) {
    names.push_back(parameter.name());
    if (parameter.name() != range.name) continue;
    if (parameter.has_real()) {
      SetRange(range, *parameter.mutable_real());
    } else if (parameter.has_integer()) {
      SetRange(range, *parameter.mutable_integer());
    } else if (parameter.has_vector()) {
      SetAll(range.lower, *parameter.mutable_vector()->mutable_lower());
      SetAll(range.upper, *parameter.mutable_vector()->mutable_upper());
    } else {
      return FieldError("--bounds", table::Quoted(range.name) + " is no real, integer or vector");
    }
    return absl::OkStatus();
  }
  return FieldError("--bounds", absl::StrCat(table::Quoted(range.name), " is no parameter; ",
                                             worker::Suggest(range.name, names)));
}

// The API lets a metric have several entries. The new one takes the place of the first.
void ChangeLimit(const NamedRange& range, v1::Spec& spec) {
  auto& limits = *spec.mutable_constraints();
  const auto named = [&](const v1::Constraint& limit) { return limit.metric() == range.name; };
  const auto place = std::ranges::find_if(limits, named) - limits.begin();
  limits.erase(std::remove_if(limits.begin(), limits.end(), named), limits.end());
  if (!range.lower && !range.upper) return;
  v1::Constraint& limit = *limits.Add();
  limit.set_metric(range.name);
  SetRange(range, limit);
  std::rotate(limits.begin() + place, limits.end() - 1, limits.end());
}

absl::Status ChangeObjective(const std::string& metric, v1::Direction direction,
                             v1::Session& session) {
  NATGRAD_RETURN_IF_ERROR(RequireUtf8("METRIC", metric));
  v1::Objective& objective = *session.mutable_spec()->mutable_objectives(0);
  if (objective.metric() != metric || objective.direction() != direction) {
    session.mutable_budget()->clear_target();
  }
  objective.set_metric(metric);
  objective.set_direction(direction);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<v1::Session> ChangedByFlags(const v1::Session& source, const ForkChanges& given) {
  if (!given.name) return FieldError("--name", "is required, or else a job file");
  NATGRAD_RETURN_IF_ERROR(RequireUtf8("--name", *given.name));
  v1::Session session = source;
  session.set_id(*given.name);
  v1::Spec& spec = *session.mutable_spec();
  for (const std::string& text : given.bounds) {
    NATGRAD_ASSIGN_OR_RETURN(const NamedRange range, ParseRange("--bounds", text));
    NATGRAD_RETURN_IF_ERROR(ChangeBounds(range, spec));
  }
  for (const std::string& text : given.constraints) {
    NATGRAD_ASSIGN_OR_RETURN(const NamedRange range, ParseRange("--constraint", text));
    ChangeLimit(range, spec);
  }
  if (given.minimize) {
    NATGRAD_RETURN_IF_ERROR(ChangeObjective(*given.minimize, v1::DIRECTION_MINIMIZE, session));
  } else if (given.maximize) {
    NATGRAD_RETURN_IF_ERROR(ChangeObjective(*given.maximize, v1::DIRECTION_MAXIMIZE, session));
  }
  if (given.algorithm && *given.algorithm != spec.algorithm()) {
    NATGRAD_RETURN_IF_ERROR(RequireUtf8("--algorithm", *given.algorithm));
    spec.set_algorithm(*given.algorithm);
    spec.clear_options();
  }
  if (given.seed) spec.set_seed(*given.seed);
  v1::Budget& budget = *session.mutable_budget();
  if (given.max_evaluations) budget.set_max_evaluations(*given.max_evaluations);
  if (given.target) budget.set_target(*given.target);
  return session;
}

}  // namespace natgrad::cli
