#include "server/spec/spec.h"

#include <algorithm>
#include <cmath>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "google/protobuf/util/message_differencer.h"
#include "server/spec/goal.h"
#include "server/spec/goal_formulas.h"
#include "server/spec/limits.h"
#include "server/spec/map_entries.h"
#include "server/spec/proto_time.h"

namespace natgrad::server {
namespace {

using google::protobuf::util::MessageDifferencer;

constexpr absl::Duration kShortestLease = absl::Milliseconds(100);
constexpr absl::Duration kLongestLease = absl::Hours(24 * 30);
constexpr int kDefaultAttempts = 5;
constexpr int kMaxAttempts = 1'000;

constexpr char kExistsWithOtherSpec[] = "the session exists with a different spec: ";

absl::Status CompleteObjective(v1::Objective& objective) {
  if (objective.metric().empty()) objective.set_metric(kValueMetric);
  if (objective.direction() == v1::DIRECTION_UNSPECIFIED) {
    objective.set_direction(v1::DIRECTION_MINIMIZE);
  }
  if (!v1::Direction_IsValid(objective.direction())) return FieldError("direction", "is unknown");
  if (!std::isfinite(objective.threshold())) return FieldError("threshold", "must be finite");
  return CheckName("metric", objective.metric());
}

absl::Status CompleteObjectives(v1::Spec& spec) {
  NATGRAD_RETURN_IF_ERROR(
      CheckSize("objectives", spec.objectives_size(), kMaxObjectives, "objectives"));
  if (spec.objectives().empty()) spec.add_objectives();
  absl::flat_hash_map<std::string, int> positions;
  for (int i = 0; i < spec.objectives_size(); ++i) {
    const std::string field = absl::StrCat("objectives[", i, "]");
    NATGRAD_RETURN_IF_ERROR(Within(field, CompleteObjective(*spec.mutable_objectives(i))));
    const std::string& metric = spec.objectives(i).metric();
    if (const auto [first, is_new] = positions.try_emplace(metric, i); !is_new) {
      return FieldError(field + ".metric", absl::StrCat("\"", metric, "\" is already objectives[",
                                                        first->second, "]"));
    }
  }
  if (spec.objectives_size() == 1 && spec.objectives(0).has_threshold()) {
    return FieldError("objectives[0].threshold",
                      "needs several objectives; with one, put a limit on the metric instead");
  }
  return absl::OkStatus();
}

absl::Status CheckConstraint(const v1::Constraint& constraint) {
  NATGRAD_RETURN_IF_ERROR(CheckName("metric", constraint.metric()));
  if (!constraint.has_lower() && !constraint.has_upper()) {
    return absl::InvalidArgumentError("needs a lower or an upper limit");
  }
  if (!std::isfinite(constraint.lower())) return FieldError("lower", "must be finite");
  if (!std::isfinite(constraint.upper())) return FieldError("upper", "must be finite");
  if (constraint.has_lower() && constraint.has_upper() && constraint.lower() > constraint.upper()) {
    return FieldError("lower",
                      absl::StrCat(NumberText(constraint.lower()), " is above the upper limit ",
                                   NumberText(constraint.upper())));
  }
  return absl::OkStatus();
}

absl::Status CompleteGoal(v1::Spec& spec) {
  NATGRAD_RETURN_IF_ERROR(CompleteObjectives(spec));
  NATGRAD_RETURN_IF_ERROR(
      CheckSize("constraints", spec.constraints_size(), kMaxConstraints, "constraints"));
  for (int i = 0; i < spec.constraints_size(); ++i) {
    NATGRAD_RETURN_IF_ERROR(
        Within(absl::StrCat("constraints[", i, "]"), CheckConstraint(spec.constraints(i))));
  }
  return absl::OkStatus();
}

absl::Status CompleteScheduling(v1::Spec& spec) {
  if (spec.schedule() == v1::SCHEDULE_UNSPECIFIED) spec.set_schedule(v1::SCHEDULE_ASYNCHRONOUS);
  if (!v1::Schedule_IsValid(spec.schedule())) return FieldError("schedule", "is unknown");

  const absl::Duration lease =
      spec.has_lease_duration() ? FromProto(spec.lease_duration()) : kDefaultLease;
  if (lease < kShortestLease || lease > kLongestLease) {
    return FieldError("lease_duration", absl::StrCat("is ", absl::FormatDuration(lease),
                                                     "; it must be from 100 ms to 30 days"));
  }
  *spec.mutable_lease_duration() = ToProto(lease);

  if (spec.max_attempts() == 0) spec.set_max_attempts(kDefaultAttempts);
  if (spec.max_attempts() < 0 || spec.max_attempts() > kMaxAttempts) {
    return FieldError("max_attempts", absl::StrCat("is ", spec.max_attempts(),
                                                   "; it must be from 1 to ", kMaxAttempts));
  }
  return absl::OkStatus();
}

absl::Status CheckEarlyStopping(const v1::Spec& spec) {
  if (!spec.stop_early()) return absl::OkStatus();
  if (spec.objectives_size() > 1) {
    return FieldError("stop_early",
                      "needs a single objective, since a trial that loses in one of several may "
                      "still belong to the front");
  }
  if (spec.schedule() == v1::SCHEDULE_GENERATIONAL) {
    return FieldError("stop_early",
                      "does not go with the generational schedule, whose trials must not depend on "
                      "the order in which workers report");
  }
  return absl::OkStatus();
}

// Describes the first difference for a message, as in "modified: real.upper: 10 -> 20". Returns ""
// if the messages are equal.
std::string FirstDifference(const google::protobuf::Message& stored,
                            const google::protobuf::Message& asked) {
  std::string report;
  {
    MessageDifferencer differencer;
    differencer.ReportDifferencesToString(&report);
    differencer.Compare(stored, asked);
  }
  return report.substr(0, report.find('\n'));
}

absl::Status Differs(const std::string& field, const std::string& how) {
  return FieldError(field, kExistsWithOtherSpec + how, absl::StatusCode::kAlreadyExists);
}

absl::Status CheckSameParameters(const v1::Spec& stored, const v1::Spec& asked) {
  absl::flat_hash_map<std::string, const v1::Parameter*> unmatched;
  for (const v1::Parameter& parameter : stored.parameters())
    unmatched[parameter.name()] = &parameter;
  for (int i = 0; i < asked.parameters_size(); ++i) {
    const v1::Parameter& parameter = asked.parameters(i);
    const std::string field = absl::StrCat("parameters[", i, "]");
    const std::string subject = absl::StrCat("parameter \"", parameter.name(), "\"");
    const auto match = unmatched.extract(parameter.name());
    if (!match) return Differs(field, "it has no " + subject);
    const std::string difference = FirstDifference(*match.mapped(), parameter);
    if (!difference.empty()) return Differs(field, absl::StrCat(subject, " is ", difference));
  }
  for (const v1::Parameter& parameter : stored.parameters()) {
    if (unmatched.contains(parameter.name())) {
      return Differs("parameters",
                     absl::StrCat("it also has the parameter \"", parameter.name(), "\""));
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<OptionValue> ToOption(const google::protobuf::Value& value) {
  if (value.has_bool_value()) return OptionValue{value.bool_value()};
  if (value.has_number_value()) return OptionValue{value.number_value()};
  if (value.has_string_value()) return OptionValue{value.string_value()};
  if (!value.has_list_value()) {
    return absl::InvalidArgumentError("must be a number, a text, a boolean or a list");
  }
  std::vector<OptionValue> list;
  for (const google::protobuf::Value& element : value.list_value().values()) {
    NATGRAD_ASSIGN_OR_RETURN(list.emplace_back(), ToOption(element));
  }
  return OptionValue{std::move(list)};
}

}  // namespace

absl::StatusOr<v1::Spec> CompleteSpec(v1::Spec spec, uint64_t default_seed) {
  if (spec.algorithm().empty()) spec.set_algorithm("auto");
  NATGRAD_RETURN_IF_ERROR(CheckName("algorithm", spec.algorithm()));
  if (spec.options().fields().empty()) spec.clear_options();
  if (!spec.has_seed()) spec.set_seed(default_seed);
  for (v1::Parameter& parameter : *spec.mutable_parameters()) {
    if (parameter.real().series() != v1::SERIES_UNSPECIFIED)
      parameter.mutable_real()->set_log(true);
  }
  NATGRAD_RETURN_IF_ERROR(CompleteGoal(spec));
  NATGRAD_RETURN_IF_ERROR(CompleteScheduling(spec));
  NATGRAD_RETURN_IF_ERROR(CheckEarlyStopping(spec));
  NATGRAD_RETURN_IF_ERROR(CheckGoalFormulas(spec));
  return spec;
}

absl::Status CheckSameSpec(const v1::Spec& stored, const v1::Spec& asked) {
  NATGRAD_RETURN_IF_ERROR(CheckSameParameters(stored, asked));
  v1::Spec reordered = asked;
  *reordered.mutable_parameters() = stored.parameters();
  if (std::ranges::is_permutation(stored.rules(), asked.rules())) {
    *reordered.mutable_rules() = stored.rules();
  }
  const std::string difference = FirstDifference(stored, reordered);
  if (difference.empty()) return absl::OkStatus();
  const google::protobuf::Descriptor& fields = *v1::Spec::descriptor();
  for (int i = 0; i < fields.field_count(); ++i) {
    const std::vector<const google::protobuf::FieldDescriptor*> only = {fields.field(i)};
    if (!MessageDifferencer().CompareWithFields(stored, reordered, only, only)) {
      return Differs(std::string(fields.field(i)->name()), difference);
    }
  }
  // They differ in a field that only a newer release knows.
  return absl::AlreadyExistsError(kExistsWithOtherSpec + difference);
}

absl::Status CheckBudget(const v1::Budget& budget, size_t objectives) {
  if (budget.has_max_evaluations() && budget.max_evaluations() < 1) {
    return FieldError("max_evaluations",
                      absl::StrCat("is ", budget.max_evaluations(), "; it must be at least 1"));
  }
  if (budget.has_max_stall() && budget.max_stall() < 1) {
    return FieldError("max_stall",
                      absl::StrCat("is ", budget.max_stall(), "; it must be at least 1"));
  }
  if (budget.has_target() && objectives > 1) {
    return FieldError("target",
                      "needs a single objective; with several, say with thresholds which part of "
                      "the front is of interest, and stop with max_stall");
  }
  if (!std::isfinite(budget.target())) return FieldError("target", "must be finite");
  if (budget.max_duration().nanos() < 0 || budget.max_duration().nanos() > 999'999'999) {
    return FieldError("max_duration.nanos", "must be from 0 to 999999999");
  }
  const absl::Duration duration = FromProto(budget.max_duration());
  if (budget.has_max_duration() &&
      (duration <= absl::ZeroDuration() || duration > absl::Hours(24 * 365 * 100))) {
    return FieldError("max_duration", "must be positive, and at most 100 years");
  }
  return absl::OkStatus();
}

absl::Status CheckFunction(const v1::Function& function) {
  const std::string field = "session.function.digests";
  NATGRAD_RETURN_IF_ERROR(CheckSize(field, function.digests_size(), kMaxFunctionParts, "parts"));
  return CheckEntries(function.digests(), [&field](auto& part, auto& digest) -> absl::Status {
    NATGRAD_RETURN_IF_ERROR(CheckName(field, part));
    return CheckLabel(field, digest);
  });
}

absl::Status CheckLabels(const google::protobuf::Map<std::string, std::string>& labels) {
  const std::string field = "session.labels";
  NATGRAD_RETURN_IF_ERROR(CheckSize(field, labels.size(), kMaxLabels, "labels"));
  return CheckEntries(labels, [&field](auto& key, auto& value) -> absl::Status {
    if (const auto violation = ViolationOf(CheckName(field, key))) {
      return FieldError(field, "a key " + violation->cause);
    }
    return CheckLabel(absl::StrCat(field, "[\"", key, "\"]"), value);
  });
}

absl::StatusOr<Problem> ToProblem(const v1::Spec& spec, const Space& space) {
  Problem problem{.space = space,
                  .seed = spec.seed(),
                  .noisy = spec.noisy(),
                  .generational = spec.schedule() == v1::SCHEDULE_GENERATIONAL,
                  .constrained = !spec.constraints().empty(),
                  .thresholds = Goal(spec).Thresholds()};
  const auto add_option = [&problem](const std::string& name,
                                     const google::protobuf::Value& value) -> absl::Status {
    NATGRAD_RETURN_IF_ERROR(CheckName("options", name));
    absl::StatusOr<OptionValue> option = ToOption(value);
    if (!option.ok()) return Within("options." + name, option.status());
    problem.options[name] = *std::move(option);
    return absl::OkStatus();
  };
  NATGRAD_RETURN_IF_ERROR(CheckEntries(spec.options().fields(), add_option));
  return problem;
}

}  // namespace natgrad::server
