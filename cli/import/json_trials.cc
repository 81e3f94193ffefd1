// Reads trials from JSON objects. See ReadJsonTrials in trial_record.h.
#include <algorithm>
#include <limits>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "cli/import/flat_records.h"
#include "cli/import/json_objects.h"
#include "cli/import/option_cells.h"
#include "cli/import/trial_record.h"
#include "client/cpp/text.h"
#include "client/cpp/trial.h"
#include "client/table/cell.h"
#include "client/worker/output/json_text.h"
#include "server/spec/map_entries.h"

namespace natgrad::cli {
namespace {

using JsonValue = worker::Json;

bool HasNoValue(const JsonValue& json) {
  return json.has_null_value() ||
         (json.has_string_value() && table::IsNoValue(json.string_value()));
}

// Reads a number, which may be in quotes. NaN and the infinities always are.
absl::StatusOr<double> NumberOf(const JsonValue& json) {
  if (json.has_number_value()) return json.number_value();
  if (HasNoValue(json)) return std::numeric_limits<double>::quiet_NaN();
  if (json.has_string_value()) return table::ParseNumber(json.string_value());
  return absl::InvalidArgumentError("must be a number");
}

absl::Status AppendNumbers(const JsonValue& json,
                           google::protobuf::RepeatedField<double>& numbers) {
  if (!json.has_list_value()) return absl::InvalidArgumentError("must be a list of numbers");
  for (const JsonValue& element : json.list_value().values()) {
    const absl::StatusOr<double> number = NumberOf(element);
    if (!number.ok()) return Within(absl::StrCat("[", numbers.size(), "]"), number.status());
    numbers.Add(*number);
  }
  return absl::OkStatus();
}

absl::Status ReadArray(const JsonValue& json, v1::Array& array) {
  const auto& rows = json.list_value().values();
  if (rows.empty() || !rows[0].has_list_value())
    return AppendNumbers(json, *array.mutable_values());
  array.add_shape(rows.size());
  array.add_shape(rows[0].list_value().values_size());
  for (const JsonValue& row : rows) {
    if (row.list_value().values_size() != array.shape(1)) {
      return absl::InvalidArgumentError("has rows of different lengths");
    }
    NATGRAD_RETURN_IF_ERROR(AppendNumbers(row, *array.mutable_values()));
  }
  return absl::OkStatus();
}

absl::Status ReadMember(const JsonValue& json, v1::Value& value) {
  if (json.has_list_value()) return ReadArray(json, *value.mutable_array());
  if (json.has_struct_value()) return absl::InvalidArgumentError("must not be an object");
  if (json.has_number_value()) value.set_real(json.number_value());
  if (json.has_string_value()) value.set_text(json.string_value());
  if (json.has_bool_value()) value.set_boolean(json.bool_value());
  if (json.has_null_value()) value.set_none(google::protobuf::NULL_VALUE);
  return absl::OkStatus();
}

absl::Status ReadMember(const JsonValue& json, double& number) {
  NATGRAD_ASSIGN_OR_RETURN(number, NumberOf(json));
  return absl::OkStatus();
}

template <typename Member>
absl::Status ReadObject(const JsonValue& json,
                        google::protobuf::Map<std::string, Member>& members) {
  if (!json.has_struct_value()) return absl::InvalidArgumentError("must be an object");
  const auto read = [&members](const std::string& name, const JsonValue& member) -> absl::Status {
    if (std::is_same_v<Member, double> && HasNoValue(member)) return absl::OkStatus();
    const absl::Status status = ReadMember(member, members[name]);
    return status.ok() ? status : Within(absl::StrCat("[\"", name, "\"]"), status);
  };
  return server::CheckEntries(json.struct_value().fields(), read);
}

absl::Status ReadText(const JsonValue& json, std::string& text) {
  if (!json.has_string_value()) return absl::InvalidArgumentError("must be text");
  text = json.string_value();
  return absl::OkStatus();
}

// Returns a flag as the cell of a table would spell it.
absl::StatusOr<std::string> FlagText(const JsonValue& json) {
  if (json.has_bool_value()) return json.bool_value() ? "true" : "false";
  if (json.has_number_value()) return NumberText(json.number_value());
  if (json.has_string_value()) return json.string_value();
  return absl::InvalidArgumentError("must be true or false");
}

// The member of an object with this key in any letter case, or a value of no kind.
const JsonValue& MemberOf(const JsonValue& object, const char* key) {
  for (const auto& [name, member] : object.struct_value().fields()) {
    if (absl::EqualsIgnoreCase(name, key)) return member;
  }
  return JsonValue::default_instance();
}

absl::Status ReadLastMeasurement(const JsonValue& json, TrialRecord& record) {
  NATGRAD_RETURN_IF_ERROR(
      Within("step", ReadMember(MemberOf(json, "step"), record.last_step.emplace())));
  return Within("value", ReadMember(MemberOf(json, "value"), record.last_value.emplace()));
}

absl::Status ReadCurve(const JsonValue& json, v1::Result& result) {
  google::protobuf::RepeatedField<double> steps;
  google::protobuf::RepeatedField<double> values;
  NATGRAD_RETURN_IF_ERROR(Within("steps", AppendNumbers(MemberOf(json, "steps"), steps)));
  NATGRAD_RETURN_IF_ERROR(Within("values", AppendNumbers(MemberOf(json, "values"), values)));
  if (values.size() != steps.size()) {
    return FieldError("values", absl::StrCat("has ", values.size(), " numbers, but there are ",
                                             steps.size(), " steps"));
  }
  for (int i = 0; i < steps.size(); ++i) {
    *result.add_measurements() = client::MakeMeasurement(steps[i], values[i]);
  }
  return absl::OkStatus();
}

// How a trial ended, as the file spells it.
struct OutcomeWords {
  std::string state;
  std::string failure_kind;
  std::string stopped_early;
};

absl::Status ReadField(const std::string& key, const JsonValue& json, TrialRecord& record,
                       OutcomeWords& words, std::set<std::string>& ignored) {
  if (key == "value" && HasNoValue(json)) record.empty_value = true;
  if (key == "metrics") {
    for (const auto& [name, metric] : json.struct_value().fields()) {
      if (HasNoValue(metric)) record.empty_metrics.insert(name);
    }
  }
  if (json.has_null_value()) return absl::OkStatus();
  v1::Result& result = *record.trial.mutable_result();
  if (key == "params") return ReadObject(json, *record.trial.mutable_params());
  if (key == "metrics") return ReadObject(json, *result.mutable_metrics());
  if (key == "gradient") return ReadObject(json, *result.mutable_gradient());
  if (key == "constraints") return AppendNumbers(json, *result.mutable_constraints());
  if (key == "residuals") return AppendNumbers(json, *result.mutable_residuals());
  if (key == "value") {
    return record.empty_value ? absl::OkStatus() : ReadMember(json, record.value.emplace());
  }
  if (key == "state") return ReadText(json, words.state);
  if (key == "failure_kind") return ReadText(json, words.failure_kind);
  if (key == "reason") return ReadText(json, record.reason);
  if (key == "last_measurement") return ReadLastMeasurement(json, record);
  if (key == "curve") return ReadCurve(json, result);
  if (SpellsStoppedEarly(key)) {
    NATGRAD_ASSIGN_OR_RETURN(words.stopped_early, FlagText(json));
  } else if (key == "feasible") {
    record.exported = true;
    record.infeasible = json.has_bool_value() && !json.bool_value();
  } else if (key == "origin") {
    record.trial.set_origin(json.string_value());
  } else if (!IsBookkeeping(key)) {
    ignored.insert(key);
  }
  return absl::OkStatus();
}

// The options of each parameter, keyed by the JSON that they have after parsing, which turns an
// integer into a double and an infinity into text. An empty v1::Value marks a key of two options.
using ParsedOptions = std::map<std::string, std::map<std::string, v1::Value>>;

ParsedOptions OptionsAsParsed(const v1::Spec& spec) {
  ParsedOptions parsed;
  for (const v1::Parameter& parameter : spec.parameters()) {
    for (const v1::Value& option : OptionsOf(parameter)) {
      const std::string json = option.has_integer()
                                   ? client::JsonNumber(static_cast<double>(option.integer()))
                                   : client::JsonText(option);
      const auto [place, is_new] = parsed[parameter.name()].emplace(json, option);
      if (!is_new) place->second.Clear();
    }
  }
  return parsed;
}

// Replaces each parsed value by the option that it stands for, with that option's exact type.
absl::Status RestoreOptions(const ParsedOptions& parsed, server::Params& params) {
  for (const auto& [name, options] : parsed) {
    if (!params.contains(name)) continue;
    const auto option = options.find(client::JsonText(params.at(name)));
    if (option == options.end()) continue;
    if (option->second.kind_case() == v1::Value::KIND_NOT_SET) {
      return FieldError("params[\"" + name + "\"]", "could be either of two options; use CSV");
    }
    params[name] = option->second;
  }
  return absl::OkStatus();
}

// Some programs put every number in quotes.
void UnquoteNumbers(const v1::Spec& spec, server::Params& params) {
  for (const v1::Parameter& parameter : spec.parameters()) {
    const auto value = params.find(parameter.name());
    if (value == params.end() || !value->second.has_text() || !OptionsOf(parameter).empty())
      continue;
    const absl::StatusOr<double> number = table::ParseNumber(value->second.text());
    if (number.ok()) value->second.set_real(*number);
  }
}

// Reads an object in the form of an export.
absl::Status AddNested(const JsonValue& object, int64_t line, const ParsedOptions& options,
                       RecordSink& sink, std::set<std::string>& ignored) {
  TrialRecord record{.line = line};
  OutcomeWords words;
  const auto read = [&](const std::string& key, const JsonValue& json) -> absl::Status {
    if (!sink.takes_results() && !absl::EqualsIgnoreCase(key, "params")) return absl::OkStatus();
    return Within(key, ReadField(absl::AsciiStrToLower(key), json, record, words, ignored));
  };
  NATGRAD_RETURN_IF_ERROR(server::CheckEntries(object.struct_value().fields(), read));
  NATGRAD_RETURN_IF_ERROR(ReadState(words.state, record));
  NATGRAD_RETURN_IF_ERROR(ReadFailureKind(words.failure_kind, record));
  NATGRAD_RETURN_IF_ERROR(ReadStoppedEarly(words.stopped_early, record));
  NATGRAD_RETURN_IF_ERROR(RestoreOptions(options, *record.trial.mutable_params()));
  UnquoteNumbers(sink.spec(), *record.trial.mutable_params());
  return sink.AddRecord(std::move(record));
}

bool IsNested(const JsonValue& object) {
  const auto& members = object.struct_value().fields();
  return std::any_of(members.begin(), members.end(), [](const auto& member) {
    return absl::EqualsIgnoreCase(member.first, "params") && member.second.has_struct_value();
  });
}

}  // namespace

absl::Status ReadJsonTrials(std::istream& input, const std::string& file, RecordSink& sink) {
  const ParsedOptions options = OptionsAsParsed(sink.spec());
  FlatRecords flat(sink);
  JsonObjects objects(input);
  std::set<std::string> ignored;
  const auto add = [&](const std::string& text) {
    const absl::StatusOr<JsonValue> object = worker::ParseJson(text);
    if (!object.ok()) {
      return absl::InvalidArgumentError(
          absl::StrCat("is not one JSON object: ", object.status().message()));
    }
    return IsNested(*object) ? AddNested(*object, objects.line(), options, sink, ignored)
                             : flat.Add(*object, objects.line(), ignored);
  };
  for (std::string text;;) {
    const absl::StatusOr<bool> found = objects.Next(text);
    if (found.ok() && !*found) break;
    NATGRAD_RETURN_IF_ERROR(AtLine(file, objects.line(), found.ok() ? add(text) : found.status()));
  }
  NoteIgnored(file, ignored, sink);
  return absl::OkStatus();
}

}  // namespace natgrad::cli
