#include <google/protobuf/struct.pb.h>
#include <google/protobuf/util/json_util.h>

#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "cli/transfer/option_cells.h"
#include "cli/transfer/trial_record.h"
#include "client/cpp/text.h"
#include "client/table/cell.h"
#include "client/table/csv_reader.h"

namespace natgrad::cli {
namespace {

using JsonValue = google::protobuf::Value;

// NaN and the infinities come as text.
absl::StatusOr<double> NumberOf(const JsonValue& json) {
  if (json.has_number_value()) return json.number_value();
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
  for (const auto& [name, member] : json.struct_value().fields()) {
    if (std::is_same_v<Member, double> && member.has_null_value()) continue;
    const absl::Status status = ReadMember(member, members[name]);
    if (!status.ok()) return Within(absl::StrCat("[\"", name, "\"]"), status);
  }
  return absl::OkStatus();
}

absl::Status ReadText(const JsonValue& json, std::string& text) {
  if (!json.has_string_value()) return absl::InvalidArgumentError("must be text");
  text = json.string_value();
  return absl::OkStatus();
}

absl::Status ReadField(const std::string& key, const JsonValue& json, TrialRecord& record,
                       std::set<std::string>& ignored) {
  if (json.has_null_value()) return absl::OkStatus();
  v1::Result& result = *record.trial.mutable_result();
  if (key == "params") return ReadObject(json, *record.trial.mutable_params());
  if (key == "metrics") return ReadObject(json, *result.mutable_metrics());
  if (key == "gradient") return ReadObject(json, *result.mutable_gradient());
  if (key == "constraints") return AppendNumbers(json, *result.mutable_constraints());
  if (key == "value") return ReadMember(json, record.value.emplace());
  if (key == "state") return ReadText(json, record.state);
  if (key == "reason") return ReadText(json, record.reason);
  if (key == "feasible") {
    record.exported = true;
  } else if (!IsBookkeeping(key)) {
    ignored.insert(key);
  }
  return absl::OkStatus();
}

// By parameter, and by their JSON as it is parsed: an integer becomes a double, and an infinity
// text. A value of no kind stands where two options meet.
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

absl::Status AddLine(const std::string& text, int64_t line, const ParsedOptions& options,
                     Intake& intake, std::set<std::string>& ignored) {
  if (text.size() > table::kMaxRowBytes) {
    return absl::InvalidArgumentError(
        absl::StrCat("is over ", table::kMaxRowBytes >> 20U, " MiB long"));
  }
  google::protobuf::Struct object;
  const auto parsed = google::protobuf::util::JsonStringToMessage(text, &object);
  if (!parsed.ok()) {
    return absl::InvalidArgumentError("is not one JSON object: " + std::string(parsed.message()));
  }
  TrialRecord record{.line = line};
  for (const auto& [key, json] : object.fields()) {
    NATGRAD_RETURN_IF_ERROR(
        Within(key, ReadField(absl::AsciiStrToLower(key), json, record, ignored)));
  }
  NATGRAD_RETURN_IF_ERROR(RestoreOptions(options, *record.trial.mutable_params()));
  return AddRecord(std::move(record), intake);
}

// Stops just past the limit, where std::getline would read on.
bool ReadLine(std::streambuf& input, std::string& text) {
  constexpr int kEndOfFile = std::char_traits<char>::eof();
  text.clear();
  if (input.sgetc() == kEndOfFile) return false;
  for (int next = input.sbumpc();
       next != kEndOfFile && next != '\n' && text.size() <= table::kMaxRowBytes;
       next = input.sbumpc()) {
    text += static_cast<char>(next);
  }
  return true;
}

}  // namespace

absl::Status ReadJsonTrials(std::istream& input, const std::string& file, Intake& intake) {
  const ParsedOptions options = OptionsAsParsed(intake.spec());
  std::set<std::string> ignored;
  std::string text;
  for (int64_t line = 1; ReadLine(*input.rdbuf(), text); ++line) {
    if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
    if (absl::StripAsciiWhitespace(text).empty()) continue;
    const absl::Status status = AddLine(text, line, options, intake, ignored);
    if (status.ok()) continue;
    return absl::InvalidArgumentError(absl::StrCat(file, ":", line, ": ", status.message()));
  }
  NoteIgnored(file, ignored);
  return absl::OkStatus();
}

}  // namespace natgrad::cli
