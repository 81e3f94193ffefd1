#include "server/query/listing/trial_field.h"

#include <re2/re2.h>

#include <cmath>
#include <set>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "google/protobuf/util/time_util.h"
#include "server/spec/space_codec.h"
#include "server/spec/value_codec.h"

namespace natgrad::server {
namespace {

// How many metrics an error message lists.
constexpr int kMaxMetricsNamed = 20;

using FieldType = TrialField::Type;
using OptionalValue = std::optional<FieldValue>;

OptionalValue ReadId(const v1::Trial& trial) { return static_cast<double>(trial.id()); }

OptionalValue ReadState(const v1::Trial& trial) { return static_cast<double>(trial.state()); }

OptionalValue ReadFeasible(const v1::Trial& trial) { return trial.feasible() ? 1.0 : 0.0; }

OptionalValue ReadImported(const v1::Trial& trial) { return trial.imported() ? 1.0 : 0.0; }

OptionalValue ReadEnqueued(const v1::Trial& trial) { return trial.enqueued() ? 1.0 : 0.0; }

OptionalValue ReadStoppedEarly(const v1::Trial& trial) { return trial.stopped_early() ? 1.0 : 0.0; }

OptionalValue ReadValue(const v1::Trial& trial) {
  return trial.has_value() ? OptionalValue(trial.value()) : std::nullopt;
}

OptionalValue ReadWorker(const v1::Trial& trial) {
  return trial.worker().empty() ? std::nullopt : OptionalValue(trial.worker());
}

OptionalValue ReadDurationSeconds(const v1::Trial& trial) {
  if (!trial.has_start_time() || !trial.has_end_time()) return std::nullopt;
  const int64_t nanoseconds = google::protobuf::util::TimeUtil::DurationToNanoseconds(
      trial.end_time() - trial.start_time());
  return static_cast<double>(nanoseconds) / 1e9;
}

OptionalValue UnlessNan(double number) {
  return std::isnan(number) ? std::nullopt : OptionalValue(number);
}

OptionalValue ReadLastStep(const v1::Trial& trial) {
  return trial.has_last_measurement() ? UnlessNan(trial.last_measurement().step()) : std::nullopt;
}

OptionalValue ReadLastValue(const v1::Trial& trial) {
  return trial.has_last_measurement() ? UnlessNan(trial.last_measurement().value()) : std::nullopt;
}

// The numbers of a trial that was stopped early are from mid-run. They would pass for results in a
// filter or a ranking, so such a trial lacks this field.
TrialField MetricField(std::string name) {
  return {.read = [name = std::move(name)](const v1::Trial& trial) -> OptionalValue {
    if (trial.stopped_early()) return std::nullopt;
    const auto found = trial.metrics().find(name);
    return found == trial.metrics().end() ? std::nullopt : UnlessNan(found->second);
  }};
}

TrialField ToldConstraintField(int index) {
  return {.read = [index](const v1::Trial& trial) {
    return index < trial.constraints_size() ? UnlessNan(trial.constraints(index)) : std::nullopt;
  }};
}

// One number of a parameter. Only that parameter is decoded, however large the space is.
absl::StatusOr<TrialField> ElementField(const v1::Parameter& parameter, int element) {
  NATGRAD_ASSIGN_OR_RETURN(ValueCodec codec, ValueCodec::Create(parameter));
  TrialField field;
  field.read = [name = parameter.name(), codec = std::move(codec),
                element](const v1::Trial& trial) -> OptionalValue {
    const auto found = trial.params().find(name);
    if (found == trial.params().end()) return std::nullopt;
    const absl::StatusOr<std::vector<double>> numbers = codec.Decode(found->second);
    if (!numbers.ok() || element >= std::ssize(*numbers)) return std::nullopt;
    return (*numbers)[element];
  };
  if (parameter.has_choice()) {
    field.type = FieldType::kChoice;
    field.options = parameter.choice().options();
  } else if (parameter.has_ordinal()) {
    field.type = FieldType::kOrdinal;
    field.options = parameter.ordinal().options();
  }
  return field;
}

absl::StatusOr<TrialField> VariableField(const std::string& name, const v1::Spec& spec) {
  // Exports and templates write the variable m[0,2] as m[0][2].
  std::string with_comma = name;
  static const LazyRE2 kTwoIndices = {R"((\d)\]\[(\d+\])$)"};
  RE2::Replace(&with_comma, *kTwoIndices, R"(\1,\2)");

  NATGRAD_ASSIGN_OR_RETURN(const SpaceCodec codec, SpaceCodec::Create(spec));
  const Space& space = codec.space();
  for (int i = 0; i < spec.parameters_size(); ++i) {
    if (!name.starts_with(spec.parameters(i).name())) continue;
    for (int element = 0; element < space.width(i); ++element) {
      const std::string variable = space.VariableName(space.offset(i) + element);
      if (variable == name || variable == with_comma) {
        return ElementField(spec.parameters(i), element);
      }
    }
  }
  return absl::InvalidArgumentError(absl::StrCat(
      "the space has no variable \"", name, "\"; its first is \"", space.VariableName(0), "\""));
}

}  // namespace

absl::StatusOr<TrialField> FindTrialField(const std::string& name, const v1::Spec& spec) {
  const std::string word = absl::AsciiStrToLower(name);
  if (word == "id") return TrialField{FieldType::kNumber, ReadId};
  if (word == "state") return TrialField{FieldType::kState, ReadState};
  if (word == "value") return TrialField{FieldType::kNumber, ReadValue};
  if (word == "feasible") return TrialField{FieldType::kBoolean, ReadFeasible};
  if (word == "imported") return TrialField{FieldType::kBoolean, ReadImported};
  if (word == "enqueued") return TrialField{FieldType::kBoolean, ReadEnqueued};
  if (word == "stopped_early") return TrialField{FieldType::kBoolean, ReadStoppedEarly};
  if (word == "last_measurement.step") return TrialField{FieldType::kNumber, ReadLastStep};
  if (word == "last_measurement.value") return TrialField{FieldType::kNumber, ReadLastValue};
  if (word == "worker") return TrialField{FieldType::kText, ReadWorker};
  if (word == "duration") return TrialField{FieldType::kNumber, ReadDurationSeconds};

  const std::string after_dot = name.substr(name.find('.') + 1);
  if (word.starts_with("metrics.")) return MetricField(after_dot);
  if (word.starts_with("params.")) return VariableField(after_dot, spec);
  static const LazyRE2 kToldConstraint = {R"(constraints\[(\d+)\])"};
  if (int index = 0; RE2::FullMatch(word, *kToldConstraint, &index)) {
    return ToldConstraintField(index);
  }
  if (spec.derived().contains(after_dot)) {
    return absl::InvalidArgumentError(absl::StrCat(
        "\"", name, "\" is no field of a trial; for the derived value, write metrics.", after_dot));
  }
  return absl::InvalidArgumentError(
      absl::StrCat("\"", name,
                   "\" is no field of a trial; there are id, state, value, feasible, imported, "
                   "enqueued, stopped_early, last_measurement.step, last_measurement.value, "
                   "worker, duration, constraints[INDEX], metrics.NAME and params.VARIABLE"));
}

absl::Status CheckMetricIsKnown(const std::string& request_field, const std::string& name,
                                const History& history) {
  if (!absl::StartsWithIgnoreCase(name, "metrics.")) return absl::OkStatus();
  const std::string metric = name.substr(name.find('.') + 1);
  bool found = false;
  std::set<std::string> examples;  // The metrics of the first completed trial.
  const absl::Status end = history.VisitTrials(0, [&](const v1::Trial& trial) {
    if (examples.empty() && trial.has_value()) {
      for (const auto& [known, value] : trial.metrics()) examples.insert(known);
    }
    found = trial.metrics().contains(metric);
    return found ? absl::CancelledError() : absl::OkStatus();
  });
  if (found) return absl::OkStatus();
  NATGRAD_RETURN_IF_ERROR(end);
  if (examples.empty()) return absl::OkStatus();
  const bool shortened = examples.size() > kMaxMetricsNamed;
  if (shortened) examples.erase(std::next(examples.begin(), kMaxMetricsNamed), examples.end());
  return FieldError(request_field,
                    absl::StrCat("no trial has the metric \"", metric, "\"; there are ",
                                 absl::StrJoin(examples, ", "), shortened ? " and more" : ""));
}

}  // namespace natgrad::server
