#include "cli/trial_formats.h"

#include <google/protobuf/util/time_util.h>

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "base/field_error.h"
#include "cli/report.h"
#include "client/cpp/text.h"
#include "client/cpp/trial.h"

namespace natgrad::cli {
namespace {

using client::JsonNumber;
using client::JsonString;
using Texts = std::vector<std::string>;

const char* BooleanText(bool value) { return value ? "true" : "false"; }

std::string TimeText(bool present, const google::protobuf::Timestamp& time) {
  return present ? google::protobuf::util::TimeUtil::ToString(time) : "";
}

std::string JsonTime(bool present, const google::protobuf::Timestamp& time) {
  return present ? absl::StrCat("\"", TimeText(present, time), "\"") : "null";
}

// A spreadsheet runs a cell that begins like a formula, unless an apostrophe comes first. Where
// the separator is a semicolon or a tab, the quotes keep it from starting a new cell.
std::string Cell(std::string text) {
  if (!text.empty() && absl::StrContains("=+-@' \t\r\n", text.front())) text.insert(0, "'");
  if (text.find_first_of("\",;\t\r\n") == std::string::npos) return text;
  return absl::StrCat("\"", absl::StrReplaceAll(text, {{"\"", "\"\""}}), "\"");
}

void AppendCells(const v1::Value& value, Texts& cells) {
  if (client::IsArray(value)) {
    for (const double element : client::Elements(value)) cells.push_back(NumberText(element));
  } else {
    cells.push_back(value.has_text() ? Cell(value.text()) : client::PlainText(value));
  }
}

}  // namespace

std::string JsonParams(const v1::Spec& spec,
                       const google::protobuf::Map<std::string, v1::Value>& values) {
  Texts members;
  for (const v1::Parameter& parameter : spec.parameters()) {
    const auto value = values.find(parameter.name());
    if (value == values.end()) continue;
    members.push_back(absl::StrCat(JsonString(value->first), ":", client::JsonText(value->second)));
  }
  return absl::StrCat("{", absl::StrJoin(members, ","), "}");
}

std::string JsonLine(const v1::Spec& spec, const v1::Trial& trial) {
  Texts metrics;
  for (const auto& [name, number] : trial.metrics()) {
    metrics.push_back(absl::StrCat(JsonString(name), ":", JsonNumber(number)));
  }
  std::ranges::sort(metrics);
  Texts constraints;
  for (const double number : trial.constraints()) constraints.push_back(JsonNumber(number));

  const std::vector<std::pair<std::string, std::string>> members = {
      {"id", absl::StrCat(trial.id())},
      {"state", absl::StrCat("\"", StateName(trial.state()), "\"")},
      {"value", trial.has_value() ? JsonNumber(trial.value()) : "null"},
      {"feasible", BooleanText(trial.feasible())},
      {"params", JsonParams(spec, trial.params())},
      {"metrics", absl::StrCat("{", absl::StrJoin(metrics, ","), "}")},
      {"constraints", absl::StrCat("[", absl::StrJoin(constraints, ","), "]")},
      {"gradient", JsonParams(spec, trial.gradient())},
      {"reason", JsonString(trial.reason())},
      {"worker", JsonString(trial.worker())},
      {"attempt", absl::StrCat(trial.attempt())},
      {"seed", absl::StrCat(trial.seed())},
      {"imported", BooleanText(trial.imported())},
      {"start_time", JsonTime(trial.has_start_time(), trial.start_time())},
      {"end_time", JsonTime(trial.has_end_time(), trial.end_time())}};
  return absl::StrCat("{\"", absl::StrJoin(members, ",\"", absl::PairFormatter("\":")), "}");
}

void CsvLayout::Add(const v1::Trial& trial) {
  for (const auto& [name, number] : trial.metrics()) metrics_.insert(name);
  constraints_ = std::max(constraints_, trial.constraints_size());
  if (!variables_.empty()) return;
  for (const v1::Parameter& parameter : spec_.parameters()) {
    const v1::Value& value = trial.params().at(parameter.name());
    if (!client::IsArray(value)) variables_.push_back(parameter.name());
    const int columns = client::Columns(value);
    for (size_t i = 0, size = client::Elements(value).size(); i < size; ++i) {
      const std::string index =
          columns > 0 ? absl::StrCat(i / columns, "][", i % columns) : absl::StrCat(i);
      variables_.push_back(absl::StrCat(parameter.name(), "[", index, "]"));
    }
  }
}

std::string CsvLayout::Header() const {
  Texts cells = {"id,state,value,feasible"};
  for (const std::string& name : variables_) cells.push_back(Cell("params." + name));
  for (const std::string& name : metrics_) cells.push_back(Cell("metrics." + name));
  for (int i = 0; i < constraints_; ++i) cells.push_back(absl::StrCat("constraints[", i, "]"));
  cells.emplace_back("reason,worker,attempt,seed,imported,start_time,end_time");
  return absl::StrJoin(cells, ",");
}

std::string CsvLayout::Row(const v1::Trial& trial) const {
  Texts cells = {absl::StrCat(trial.id()), StateName(trial.state()),
                 trial.has_value() ? NumberText(trial.value()) : "", BooleanText(trial.feasible())};
  for (const v1::Parameter& parameter : spec_.parameters()) {
    AppendCells(trial.params().at(parameter.name()), cells);
  }
  for (const std::string& name : metrics_) {
    cells.push_back(trial.metrics().contains(name) ? NumberText(trial.metrics().at(name)) : "");
  }
  for (int i = 0; i < constraints_; ++i) {
    cells.push_back(i < trial.constraints_size() ? NumberText(trial.constraints(i)) : "");
  }
  cells.insert(cells.end(),
               {Cell(trial.reason()), Cell(trial.worker()), absl::StrCat(trial.attempt()),
                absl::StrCat(trial.seed()), BooleanText(trial.imported()),
                TimeText(trial.has_start_time(), trial.start_time()),
                TimeText(trial.has_end_time(), trial.end_time())});
  return absl::StrJoin(cells, ",");
}

}  // namespace natgrad::cli
