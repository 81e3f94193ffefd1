#include "cli/import/row_reader.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "client/cpp/text.h"
#include "client/cpp/trial.h"
#include "client/table/cell.h"
#include "client/worker/drivers/driver.h"

namespace natgrad::cli {
namespace {

// The cell without the leading apostrophe that keeps a spreadsheet from taking it for a formula.
std::string Unguarded(const std::string& cell) {
  return cell.substr(cell.starts_with('\'') ? 1 : 0);
}

// Dakota and spreadsheets drop digits, which can move a number just past its bound or off its grid.
// This returns the allowed value if `number` is a rounded form of it.
double BeforeRounding(double number, const Variable& variable) {
  const double allowed = std::isfinite(number) ? variable.Nearest(number) : number;
  return table::IsRoundingOf(number, allowed) ? allowed : number;
}

// Optuna keeps all of a trial's constraints in one cell, as in "(0.5, -1)".
absl::Status ReadConstraintList(const std::string& cell, TrialRecord& record) {
  if (table::IsNoValue(cell)) {
    record.lacks_constraints = true;
    return absl::OkStatus();
  }
  if (cell.find_first_of("([") != 0) return absl::InvalidArgumentError("must be a list of numbers");
  for (const absl::string_view item : absl::StrSplit(
           absl::string_view(cell).substr(1, cell.size() - 2), ',', absl::SkipWhitespace())) {
    NATGRAD_ASSIGN_OR_RETURN(const double number, table::ParseNumber(item));
    record.trial.mutable_result()->add_constraints(number);
  }
  return absl::OkStatus();
}

// Dakota and Optuna take an infinite constraint as met or broken, and not as a failure.
void MakeConstraintsFinite(const v1::Spec& spec, v1::Result& result) {
  for (double& number : *result.mutable_constraints()) number = worker::FiniteConstraint(number);
  for (const v1::Constraint& limit : spec.constraints()) {
    const auto metric = result.mutable_metrics()->find(limit.metric());
    if (metric == result.mutable_metrics()->end()) continue;
    if (std::ranges::count(spec.objectives(), limit.metric(), &v1::Objective::metric) > 0) continue;
    metric->second = worker::FiniteConstraint(metric->second);
  }
}

}  // namespace

absl::StatusOr<RowReader> RowReader::Create(const CsvColumns& known,
                                            const std::vector<std::string>& headings,
                                            RecordSink& sink) {
  NATGRAD_ASSIGN_OR_RETURN(std::vector<Column> columns, known.Resolve(headings));
  for (Column& column : columns) {
    const bool is_result =
        column.kind != Column::Kind::kVariable && column.kind != Column::Kind::kUnknown;
    if (is_result && !sink.takes_results()) column = {Column::Kind::kBookkeeping};
  }
  RowReader reader(headings, std::move(columns), sink);
  reader.completeness_ = known.CheckComplete(reader.columns_);
  reader.from_dakota_or_optuna_ = std::ranges::any_of(headings, [](const std::string& heading) {
    return heading == "eval_id" || heading.starts_with("system_attrs_constraints");
  });
  return reader;
}

RowReader::RowReader(std::vector<std::string> headings, std::vector<Column> columns,
                     RecordSink& sink)
    : headings_(std::move(headings)),
      columns_(std::move(columns)),
      sink_(&sink),
      residual_count_(
          static_cast<int>(std::ranges::count(columns_, Column::Kind::kResidual, &Column::kind))) {
  for (int i = 0; i < sink.spec().parameters_size(); ++i) {
    options_.emplace_back(sink.spec().parameters(i));
    parameter_of_.insert(parameter_of_.end(), sink.codec().space().width(i), i);
  }
}

std::set<std::string> RowReader::Ignored() const {
  std::set<std::string> ignored;
  for (size_t i = 0; i < columns_.size(); ++i) {
    if (columns_[i].kind == Column::Kind::kUnknown) ignored.insert(headings_[i]);
  }
  ignored.erase("");
  return ignored;
}

absl::Status RowReader::Add(const table::Row& row, table::NumberReader& numbers) {
  using enum Column::Kind;
  TrialRecord record{.line = row.line};
  NATGRAD_RETURN_IF_ERROR(InColumn(ReadState(CellOf(kState, row), record)));
  if (LeaveOutUnfinished(record, *sink_)) return absl::OkStatus();
  NATGRAD_RETURN_IF_ERROR(InColumn(ReadStoppedEarly(CellOf(kStoppedEarly, row), record)));
  // Optuna's trials may fail or be pruned before they have all of their parameters.
  const bool has_failed = record.state == "failed";
  const bool ended_early = has_failed || record.stopped_early.value_or(false);
  const auto leave_out = [&](const std::string& missing) {
    sink_->LeaveOut("no " + ColumnField(missing),
                    absl::StrCat("line ", row.line, has_failed ? " failed" : " was stopped early"));
    return absl::OkStatus();
  };
  if (const auto missing = ended_early ? MissingParameter(row) : std::nullopt) {
    return leave_out(*missing);
  }
  NATGRAD_RETURN_IF_ERROR(InColumn(ReadFailureKind(CellOf(kFailureKind, row), record)));
  constraints_.clear();
  for (size_t i = 0; i < columns_.size(); ++i) {
    const absl::Status status = ReadCell(columns_[i], row.cells[i], numbers, record);
    if (!status.ok()) return Within(ColumnField(headings_[i]), status);
    if (columns_[i].kind == kBookkeeping && headings_[i] == "origin") {
      record.trial.set_origin(client::ValidUtf8(Unguarded(row.cells[i])));
    }
  }
  if (const auto missing = ended_early ? MissingActiveParameter(record) : std::nullopt) {
    return leave_out(*missing);
  }
  // The columns of a curve may be in any order.
  std::ranges::sort(*record.trial.mutable_result()->mutable_measurements(), {},
                    &v1::Measurement::step);
  NATGRAD_RETURN_IF_ERROR(AppendConstraints(record));
  if (from_dakota_or_optuna_) MakeConstraintsFinite(sink_->spec(), *record.trial.mutable_result());
  return InColumn(sink_->AddRecord(std::move(record)));
}

std::string RowReader::CellOf(Column::Kind kind, const table::Row& row) const {
  const auto column = std::ranges::find(columns_, kind, &Column::kind);
  return column == columns_.end() ? "" : Unguarded(row.cells[column - columns_.begin()]);
}

std::optional<std::string> RowReader::MissingParameter(const table::Row& row) const {
  table::NumberReader numbers;
  for (size_t i = 0; i < columns_.size(); ++i) {
    if (columns_[i].kind != Column::Kind::kVariable || !table::IsNoValue(row.cells[i])) continue;
    if (IsConditional(columns_[i])) continue;
    if (!options_[parameter_of_[columns_[i].index]].Find(row.cells[i], numbers).ok()) {
      return headings_[i];
    }
  }
  return std::nullopt;
}

std::optional<std::string> RowReader::MissingActiveParameter(const TrialRecord& record) const {
  const auto misfit = sink_->codec().FindMisfit(record.trial.params());
  if (!misfit || misfit->is_rule || record.trial.params().contains(misfit->name))
    return std::nullopt;
  return misfit->name;
}

bool RowReader::IsConditional(const Column& variable) const {
  return !sink_->spec().parameters(parameter_of_[variable.index]).when().empty();
}

absl::Status RowReader::ReadCell(const Column& column, const std::string& cell,
                                 table::NumberReader& numbers, TrialRecord& record) {
  using enum Column::Kind;
  const Column::Kind kind = column.kind;
  if (kind == kUnknown || kind == kBookkeeping || kind == kState || kind == kFailureKind ||
      kind == kStoppedEarly) {
    return absl::OkStatus();
  }
  if (client::ValidUtf8(cell) != cell) {
    return absl::InvalidArgumentError("is not UTF-8; save the file as CSV in UTF-8");
  }
  if (kind == kReason) {
    record.reason = Unguarded(cell);
  } else if (kind == kFeasible) {
    record.exported = true;
    record.infeasible = absl::EqualsIgnoreCase(cell, "false") || cell == "0";
  } else if (kind == kConstraintList) {
    return ReadConstraintList(cell, record);
  } else if (kind == kVariable && !options_[parameter_of_[column.index]].empty()) {
    return ReadOption(column, cell, numbers, record);
  } else if (kind == kVariable && IsConditional(column) && table::IsNoValue(cell)) {
    // Only the whole point shows whether the parameter is inactive, and so may be absent.
    return absl::OkStatus();
  } else if (kind == kVariable && cell.empty()) {
    return absl::InvalidArgumentError("is empty");
  } else if (kind == kVariable || !table::IsNoValue(Unguarded(cell))) {
    return ReadNumber(column, cell, numbers, record);
  } else if (kind == kConstraint) {
    constraints_[column.index] = std::nullopt;
  } else if (kind == kMetric) {
    record.empty_metrics.insert(column.metric);
  } else if (kind == kValue) {
    record.empty_value = true;
  }
  return absl::OkStatus();
}

absl::Status RowReader::ReadOption(const Column& column, const std::string& cell,
                                   table::NumberReader& numbers, TrialRecord& record) const {
  const int parameter = parameter_of_[column.index];
  const std::string& name = sink_->spec().parameters(parameter).name();
  const absl::StatusOr<v1::Value> option = options_[parameter].Find(cell, numbers);
  if (option.ok()) {
    (*record.trial.mutable_params())[name] = *option;
  } else if (!IsConditional(column)) {
    return option.status();
  } else if (!table::IsNoValue(cell)) {
    // The text, which may be a "-" or pandas' NaN, is refused if the parameter proves to be active.
    (*record.trial.mutable_params())[name].set_text(cell);
  }
  return absl::OkStatus();
}

absl::Status RowReader::ReadNumber(const Column& column, const std::string& cell,
                                   table::NumberReader& numbers, TrialRecord& record) {
  using enum Column::Kind;
  NATGRAD_ASSIGN_OR_RETURN(const double number, numbers.Read(Unguarded(cell)));
  v1::Result& result = *record.trial.mutable_result();
  if (column.kind == kVariable) {
    const Variable& variable = sink_->codec().space().variable(column.index);
    SetElement(column.index, BeforeRounding(number, variable), *record.trial.mutable_params());
  }
  if (column.kind == kDerivative) SetElement(column.index, number, *result.mutable_gradient());
  if (column.kind == kMetric) (*result.mutable_metrics())[column.metric] = number;
  if (column.kind == kConstraint) constraints_[column.index] = number;
  if (column.kind == kValue) record.value = number;
  if (column.kind == kLastStep) record.last_step = number;
  if (column.kind == kLastValue) record.last_value = number;
  if (column.kind == kMeasurement) {
    *result.add_measurements() = client::MakeMeasurement(column.index, number);
  }
  if (column.kind == kResidual) {
    // A residual that no cell gives stays NaN, and fails the trial.
    while (result.residuals_size() < residual_count_) {
      result.add_residuals(std::numeric_limits<double>::quiet_NaN());
    }
    result.set_residuals(column.index, number);
  }
  return absl::OkStatus();
}

absl::Status RowReader::AppendConstraints(TrialRecord& record) const {
  int expected = 0;
  int empty = 0;
  for (const auto& [index, number] : constraints_) {
    if (index != expected++) {
      return FieldError(ColumnField(absl::StrCat("constraints[", expected - 1, "]")),
                        "is empty, but a later constraint is not");
    }
    if (!number) {
      ++empty;
      continue;
    }
    v1::Result& result = *record.trial.mutable_result();
    for (; empty > 0; --empty) result.add_constraints(std::numeric_limits<double>::quiet_NaN());
    result.add_constraints(*number);
  }
  // An export is as wide as its longest list, which may be that of a failed trial.
  if (empty > 0 && !record.exported) record.lacks_constraints = true;
  return absl::OkStatus();
}

void RowReader::SetElement(int variable, double number, server::Params& values) const {
  const int index = parameter_of_[variable];
  const v1::Parameter& parameter = sink_->spec().parameters(index);
  v1::Value& value = values[parameter.name()];
  if (parameter.has_real() || parameter.has_integer()) return value.set_real(number);
  // An element that no cell gives stays NaN, and is refused.
  const Space& space = sink_->codec().space();
  auto& elements = *value.mutable_array()->mutable_values();
  while (elements.size() < space.width(index))
    elements.Add(std::numeric_limits<double>::quiet_NaN());
  elements[variable - space.offset(index)] = number;
}

std::string RowReader::FieldOf(const Column& column) const {
  using enum Column::Kind;
  if (column.kind == kValue) return "value";
  if (column.kind == kState) return "state";
  if (column.kind == kFailureKind) return "failure_kind";
  if (column.kind == kStoppedEarly) return "stopped_early";
  if (column.kind == kLastStep) return "last_measurement.step";
  if (column.kind == kReason) return "failure";
  if (column.kind == kMetric) return absl::StrCat("metrics[\"", column.metric, "\"]");
  if (column.kind != kVariable && column.kind != kDerivative) return "";
  const int parameter = parameter_of_[column.index];
  return absl::StrCat(column.kind == kVariable ? "params" : "gradient", "[\"",
                      sink_->spec().parameters(parameter).name(), "\"]");
}

absl::Status RowReader::InColumn(const absl::Status& status) const {
  const std::optional<FieldViolation> violation = ViolationOf(status);
  for (size_t i = 0; violation && i < columns_.size(); ++i) {
    if (FieldOf(columns_[i]) != violation->field) continue;
    // An array has many columns, so its error is left as it is. The cause names the element.
    const bool shared =
        std::any_of(columns_.begin() + i + 1, columns_.end(),
                    [&](const Column& other) { return FieldOf(other) == violation->field; });
    return shared ? status : FieldError(ColumnField(headings_[i]), violation->cause);
  }
  return status;
}

}  // namespace natgrad::cli
