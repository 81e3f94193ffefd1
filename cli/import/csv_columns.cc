#include "cli/import/csv_columns.h"

#include <re2/re2.h>

#include <algorithm>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "cli/import/trial_record.h"
#include "client/cpp/text.h"
#include "client/table/cell.h"
#include "client/worker/simulator.h"
#include "server/export/trial_csv.h"
#include "server/spec/limits.h"

namespace natgrad::cli {

void NameIndex::Add(const std::string& name) {
  by_lower_case_[absl::AsciiStrToLower(name)].push_back(static_cast<int>(names_.size()));
  names_.push_back(name);
}

std::optional<int> NameIndex::Find(const std::string& name) const {
  const auto alike = by_lower_case_.find(absl::AsciiStrToLower(name));
  if (alike == by_lower_case_.end()) return std::nullopt;
  for (const int index : alike->second) {
    if (names_[index] == name || alike->second.size() == 1) return index;
  }
  return std::nullopt;
}

CsvColumns::CsvColumns(const RecordSink& sink) : objectives_(worker::ObjectiveNames(sink.spec())) {
  server::Params shapes;
  sink.codec().EncodeAll(Point(sink.codec().space().size()), shapes);
  for (const std::string& name : server::VariableNames(sink.spec(), shapes)) variables_.Add(name);
  for (const std::string& name : sink.metrics()) metrics_.Add(name);
  for (int i = 0; i < sink.spec().parameters_size(); ++i) {
    conditional_.insert(conditional_.end(), sink.codec().space().width(i),
                        !sink.spec().parameters(i).when().empty());
  }
}

bool CsvColumns::IsKnown(const std::string& heading) const {
  return Prefixed(heading).value_or(Column()).kind != Column::Kind::kUnknown ||
         Plain(heading, {}).kind != Column::Kind::kUnknown ||
         Foreign(heading).value_or(Column()).kind != Column::Kind::kUnknown;
}

absl::StatusOr<Column> CsvColumns::Prefixed(const std::string& heading) const {
  using enum Column::Kind;
  static const RE2 constraint(R"((?i)constraints\[(\d+)\])");
  if (int index = 0; RE2::FullMatch(heading, constraint, &index)) {
    if (index < server::kMaxConstraints) return Column{kConstraint, index};
    return absl::InvalidArgumentError(
        absl::StrCat("is past the limit of ", server::kMaxConstraints, " constraints"));
  }
  static const RE2 residual(R"((?i)residuals\[(\d+)\])");
  // A parameter may be an array of this name.
  if (int index = 0; RE2::FullMatch(heading, residual, &index) && !variables_.Find(heading)) {
    if (index < server::kMaxResiduals) return Column{kResidual, index};
    return absl::InvalidArgumentError(
        absl::StrCat("is past the limit of ", server::kMaxResiduals, " residuals"));
  }
  const size_t start = heading.find('.') + 1;
  const std::string prefix = absl::AsciiStrToLower(heading.substr(0, start));
  const std::string name = heading.substr(start);
  if (prefix == "metrics.") {
    if (client::ValidUtf8(name) != name) return absl::InvalidArgumentError("is not UTF-8");
    const std::optional<int> known = metrics_.Find(name);
    return Column{.kind = kMetric, .metric = known ? metrics_.names()[*known] : name};
  }
  if (prefix != "params." && prefix != "gradient.") return Column();
  const std::optional<int> index = variables_.Find(name);
  if (!index) return absl::InvalidArgumentError("is not a parameter of this session");
  return Column{prefix == "params." ? kVariable : kDerivative, *index};
}

Column CsvColumns::Plain(const std::string& heading, const std::set<Column>& taken) const {
  using enum Column::Kind;
  static const std::map<std::string, Column::Kind> fields = {
      {"value", kValue},
      {"state", kState},
      {"reason", kReason},
      {"failure_kind", kFailureKind},
      {"feasible", kFeasible},
      {"last_measurement.step", kLastStep},
      {"last_measurement.value", kLastValue}};
  std::vector<Column> meanings;
  if (const auto index = variables_.Find(heading)) meanings.push_back({kVariable, *index});
  if (const auto index = metrics_.Find(heading)) {
    // An exact match goes first, so that the metric "l" is not taken for the parameter "L".
    const bool exact = metrics_.names()[*index] == heading &&
                       (meanings.empty() || variables()[meanings[0].index] != heading);
    meanings.insert(exact ? meanings.begin() : meanings.end(),
                    {.kind = kMetric, .metric = metrics_.names()[*index]});
  }
  const std::string lower = absl::AsciiStrToLower(heading);
  if (fields.contains(lower)) meanings.push_back({fields.at(lower)});
  if (SpellsStoppedEarly(heading)) meanings.push_back({kStoppedEarly});
  if (IsBookkeeping(lower)) meanings.push_back({kBookkeeping});
  for (const Column& meaning : meanings) {
    if (!taken.contains(meaning)) return meaning;
  }
  return meanings.empty() ? Column() : meanings.front();
}

absl::StatusOr<Column> CsvColumns::Foreign(const std::string& heading) const {
  using enum Column::Kind;
  static const RE2 optuna("(params_|user_attrs_|values?_|system_attrs_constraints:)(.+)",
                          RE2::Latin1);
  static const RE2 bookkeeping(
      "number|datetime_(?:start|complete)|duration|system_attrs_.*|eval_id|interface", RE2::Latin1);
  if (heading == "obj_fn") return Column{kValue};
  if (const auto name = FindNumberedObjective(heading)) {
    return Column{.kind = kMetric, .metric = *name};
  }
  if (heading == "system_attrs_constraints") return Column{kConstraintList};
  static const RE2 measurement(R"(intermediate_values_(\d+))");
  if (int step = 0; RE2::FullMatch(heading, measurement, &step)) return Column{kMeasurement, step};
  if (const auto index = FindDakotaVariable(heading)) return Column{kVariable, *index};
  std::string prefix;
  std::string name;
  if (!RE2::FullMatch(heading, optuna, &prefix, &name)) {
    return Column{RE2::FullMatch(heading, bookkeeping) ? kBookkeeping : kUnknown};
  }
  if (prefix == "params_") return Prefixed("params." + name);
  if (const auto index = metrics_.Find(name)) {
    return Column{.kind = kMetric, .metric = metrics_.names()[*index]};
  }
  // Optuna names its constraints. Resolve() gives each one an index later.
  return Column{prefix.ends_with(':') ? kConstraint : kUnknown};
}

std::optional<std::string> CsvColumns::FindNumberedObjective(const std::string& heading) const {
  if (objectives_.size() == 1) return std::nullopt;
  for (size_t i = 0; i < objectives_.size(); ++i) {
    if (heading == absl::StrCat("obj_fn_", i + 1) || heading == absl::StrCat("values_", i)) {
      return objectives_[i];
    }
  }
  return std::nullopt;
}

std::optional<int> CsvColumns::FindDakotaVariable(const std::string& heading) const {
  static const RE2 numbered(R"((.+)_([1-9]\d*))", RE2::Latin1);
  std::string name;
  int number = 0;
  if (!RE2::FullMatch(heading, numbered, &name, &number)) return std::nullopt;
  std::optional<int> first = variables_.Find(name + "[0]");
  if (!first) first = variables_.Find(name + "[0][0]");
  if (!first || number > std::ssize(variables()) - *first) return std::nullopt;
  const int index = *first + number - 1;
  if (!absl::StartsWithIgnoreCase(variables()[index], name + "[")) return std::nullopt;
  return index;
}

absl::StatusOr<std::vector<Column>> CsvColumns::Resolve(
    const std::vector<std::string>& headings) const {
  using enum Column::Kind;
  const std::set<std::string> written(headings.begin(), headings.end());
  std::vector<Column> columns;
  for (const std::string& heading : headings) {
    absl::StatusOr<Column> column = Prefixed(heading);
    if (!column.ok()) return Within(ColumnField(heading), column.status());
    // Two metrics may differ in letter case alone.
    if (column->kind == kMetric && written.contains("metrics." + column->metric)) {
      column->metric = heading.substr(heading.find('.') + 1);
    }
    columns.push_back(*std::move(column));
  }
  const std::set<Column> prefixed(columns.begin(), columns.end());
  std::map<Column, size_t> places;
  for (size_t i = 0; i < columns.size(); ++i) {
    if (columns[i].kind == kUnknown) columns[i] = Plain(headings[i], prefixed);
    if (columns[i].kind == kUnknown || columns[i].kind == kBookkeeping) continue;
    const auto [first, is_new] = places.emplace(columns[i], i);
    if (is_new) continue;
    return FieldError(ColumnField(headings[i]), "repeats " + ColumnField(headings[first->second]));
  }

  // Other programs' headings get only the meanings that natgrad's own headings have not taken.
  int constraints = static_cast<int>(std::ranges::count(columns, kConstraint, &Column::kind));
  for (size_t i = 0; i < columns.size(); ++i) {
    if (columns[i].kind != kUnknown) continue;
    absl::StatusOr<Column> column = Foreign(headings[i]);
    if (!column.ok()) return Within(ColumnField(headings[i]), column.status());
    if (column->kind == kConstraint) column->index = constraints++;
    if (column->kind == kBookkeeping || places.emplace(*column, i).second) columns[i] = *column;
  }
  return columns;
}

absl::Status CsvColumns::CheckComplete(const std::vector<Column>& columns) const {
  std::vector<bool> present = conditional_;
  for (const Column& column : columns) {
    if (column.kind == Column::Kind::kVariable) present[column.index] = true;
  }
  const auto residuals = std::ranges::count(columns, Column::Kind::kResidual, &Column::kind);
  for (const Column& column : columns) {
    if (column.kind != Column::Kind::kResidual || column.index < residuals) continue;
    return FieldError(ColumnField(absl::StrCat("residuals[", column.index, "]")),
                      "is there, but an earlier residual's column is missing");
  }
  const auto missing = std::find(present.begin(), present.end(), false);
  if (missing == present.end()) return absl::OkStatus();
  return FieldError(ColumnField(variables()[missing - present.begin()]), "is missing");
}

std::string ColumnField(const std::string& heading) { return "column " + table::Quoted(heading); }

}  // namespace natgrad::cli
