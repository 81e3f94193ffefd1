#include "cli/text/trial_formats.h"

#include <google/protobuf/util/time_util.h>
#include <re2/re2.h>

#include <algorithm>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "base/field_error.h"
#include "cli/text/session_text.h"
#include "client/cpp/text.h"
#include "client/cpp/trial.h"
#include "server/spec/origin.h"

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

// Where the separator is a semicolon or a tab, the quotes keep it from starting a new cell.
std::string Enclosed(const std::string& text) {
  const bool padded = !text.empty() && absl::ascii_isspace(text.back());
  if (!padded && text.find_first_of("\",;\t\r\n") == std::string::npos) return text;
  return absl::StrCat("\"", absl::StrReplaceAll(text, {{"\"", "\"\""}}), "\"");
}

// A spreadsheet runs a cell that begins like a formula, unless an apostrophe comes first.
std::string Cell(const std::string& text) {
  const bool formula = !text.empty() && absl::StrContains("=+-@' \t\r\n", text.front());
  return Enclosed(formula ? "'" + text : text);
}

std::string NumberCell(double number) {
  if (std::isnan(number)) return "NaN";
  if (std::isinf(number)) return Cell(number > 0 ? "Infinity" : "-Infinity");
  return NumberText(number);
}

// Text that might be taken for a number, a date or another kind of option is marked as well.
std::string OptionCell(const std::string& text) {
  static const RE2 other_kind(R"((?is)|[\d.].*|(true|false|null|nan|inf|infinity)\s*)");
  return RE2::FullMatch(text, other_kind) ? Enclosed("'" + text) : Cell(text);
}

void AppendCells(const v1::Value& value, Texts& cells) {
  if (client::IsArray(value)) {
    for (const double element : client::Elements(value)) cells.push_back(NumberCell(element));
  } else if (value.has_real()) {
    cells.push_back(NumberCell(value.real()));
  } else {
    cells.push_back(value.has_text() ? OptionCell(value.text()) : client::PlainText(value));
  }
}

}  // namespace

std::string FailureKindName(v1::FailureKind kind) {
  if (kind == v1::FAILURE_KIND_UNSPECIFIED) return "";
  return absl::AsciiStrToLower(absl::StripPrefix(v1::FailureKind_Name(kind), "FAILURE_KIND_"));
}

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
  const std::string failure_kind = FailureKindName(trial.failure_kind());

  std::vector<std::pair<std::string, std::string>> members = {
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
      {"end_time", JsonTime(trial.has_end_time(), trial.end_time())},
      {"failure_kind", failure_kind.empty() ? "null" : JsonString(failure_kind)}};
  if (!trial.residuals().empty()) {
    const auto append = [](std::string* out, double number) { *out += JsonNumber(number); };
    members.emplace_back("residuals", "[" + absl::StrJoin(trial.residuals(), ",", append) + "]");
  }
  if (spec.noisy()) members.emplace_back("origin", JsonString(server::OriginOfCopy(trial)));
  return absl::StrCat("{\"", absl::StrJoin(members, ",\"", absl::PairFormatter("\":")), "}");
}

Texts VariableNames(const v1::Spec& spec,
                    const google::protobuf::Map<std::string, v1::Value>& values) {
  Texts names;
  for (const v1::Parameter& parameter : spec.parameters()) {
    if (!values.contains(parameter.name())) continue;
    const v1::Value& value = values.at(parameter.name());
    if (!client::IsArray(value)) names.push_back(parameter.name());
    const int columns = client::Columns(value);
    for (size_t i = 0, size = client::Elements(value).size(); i < size; ++i) {
      const std::string index =
          columns > 0 ? absl::StrCat(i / columns, "][", i % columns) : absl::StrCat(i);
      names.push_back(absl::StrCat(parameter.name(), "[", index, "]"));
    }
  }
  return names;
}

void CsvLayout::Add(const v1::Trial& trial) {
  for (const auto& [name, number] : trial.metrics()) metrics_.insert(name);
  constraints_ = std::max(constraints_, trial.constraints_size());
  residuals_ = std::max(residuals_, trial.residuals_size());
  gradient_.insert(trial.gradient().begin(), trial.gradient().end());
  if (variables_.empty()) variables_ = VariableNames(spec_, trial.params());
}

std::string CsvLayout::Header() const {
  Texts cells = {"id,state,value,feasible"};
  for (const std::string& name : variables_) cells.push_back(Cell("params." + name));
  for (const std::string& name : metrics_) cells.push_back(Cell("metrics." + name));
  for (int i = 0; i < constraints_; ++i) cells.push_back(absl::StrCat("constraints[", i, "]"));
  for (const std::string& name : VariableNames(spec_, gradient_)) {
    cells.push_back(Cell("gradient." + name));
  }
  cells.emplace_back("reason,worker,attempt,seed,imported,start_time,end_time,failure_kind");
  if (spec_.noisy()) cells.emplace_back("origin");
  for (int i = 0; i < residuals_; ++i) cells.push_back(absl::StrCat("residuals[", i, "]"));
  return absl::StrJoin(cells, ",");
}

std::string CsvLayout::Row(const v1::Trial& trial) const {
  Texts cells = {absl::StrCat(trial.id()), StateName(trial.state()),
                 trial.has_value() ? NumberCell(trial.value()) : "", BooleanText(trial.feasible())};
  for (const v1::Parameter& parameter : spec_.parameters()) {
    AppendCells(trial.params().at(parameter.name()), cells);
  }
  for (const std::string& name : metrics_) {
    cells.push_back(trial.metrics().contains(name) ? NumberCell(trial.metrics().at(name)) : "");
  }
  for (int i = 0; i < constraints_; ++i) {
    cells.push_back(i < trial.constraints_size() ? NumberCell(trial.constraints(i)) : "");
  }
  for (const v1::Parameter& parameter : spec_.parameters()) {
    const std::string& name = parameter.name();
    if (trial.gradient().contains(name)) {
      AppendCells(trial.gradient().at(name), cells);
    } else if (gradient_.contains(name)) {
      cells.resize(cells.size() + std::max(gradient_.at(name).array().values_size(), 1));
    }
  }
  cells.insert(
      cells.end(),
      {Cell(trial.reason()), Cell(trial.worker()), absl::StrCat(trial.attempt()),
       absl::StrCat(trial.seed()), BooleanText(trial.imported()),
       TimeText(trial.has_start_time(), trial.start_time()),
       TimeText(trial.has_end_time(), trial.end_time()), FailureKindName(trial.failure_kind())});
  if (spec_.noisy()) cells.push_back(Cell(server::OriginOfCopy(trial)));
  for (int i = 0; i < residuals_; ++i) {
    cells.push_back(i < trial.residuals_size() ? NumberCell(trial.residuals(i)) : "");
  }
  return absl::StrJoin(cells, ",");
}

}  // namespace natgrad::cli
