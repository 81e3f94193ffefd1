#include <algorithm>
#include <limits>
#include <map>

#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "cli/transfer/csv_columns.h"
#include "cli/transfer/option_cells.h"
#include "cli/transfer/trial_record.h"
#include "client/cpp/text.h"
#include "client/table/csv_reader.h"

namespace natgrad::cli {
namespace {

// Without the apostrophe that keeps a spreadsheet from running it.
std::string Unguarded(const std::string& cell) {
  return cell.substr(cell.starts_with('\'') ? 1 : 0);
}

// Turns the rows of a table into trials. Errors name a column.
class RowReader {
 public:
  RowReader(table::CsvReader& reader, std::vector<Column> columns, Intake& intake);

  absl::Status Add(const table::Row& row);

 private:
  absl::Status ReadCell(const Column& column, const std::string& cell, TrialRecord& record);
  absl::Status ReadNumber(const Column& column, const std::string& cell, TrialRecord& record);
  void SetElement(int variable, double number, server::Params& values) const;
  // The same error with a column in place of the API's field, if there is such a column.
  absl::Status InColumn(const absl::Status& status) const;
  std::string FieldOf(const Column& column) const;

  table::CsvReader& reader_;
  const std::vector<Column> columns_;
  Intake& intake_;
  // For each parameter.
  std::vector<OptionCells> options_;
  // For each variable.
  std::vector<int> parameter_of_;
  // Of the current row, whose columns may be in any order.
  std::map<int, double> constraints_;
};

RowReader::RowReader(table::CsvReader& reader, std::vector<Column> columns, Intake& intake)
    : reader_(reader), columns_(std::move(columns)), intake_(intake) {
  for (int i = 0; i < intake.spec().parameters_size(); ++i) {
    options_.emplace_back(intake.spec().parameters(i));
    parameter_of_.insert(parameter_of_.end(), intake.codec().space().width(i), i);
  }
}

absl::Status RowReader::Add(const table::Row& row) {
  TrialRecord record{.line = row.line};
  constraints_.clear();
  for (size_t i = 0; i < columns_.size(); ++i) {
    const absl::Status status = ReadCell(columns_[i], row.cells[i], record);
    if (!status.ok()) return Within(ColumnField(reader_.header().cells[i]), status);
  }
  v1::Result& result = *record.trial.mutable_result();
  for (const auto& [index, number] : constraints_) {
    if (index != result.constraints_size()) {
      return FieldError(ColumnField(absl::StrCat("constraints[", result.constraints_size(), "]")),
                        "is empty, but a later constraint is not");
    }
    result.add_constraints(number);
  }
  return InColumn(AddRecord(std::move(record), intake_));
}

absl::Status RowReader::ReadCell(const Column& column, const std::string& cell,
                                 TrialRecord& record) {
  using enum Column::Kind;
  if (column.kind == kUnknown || column.kind == kBookkeeping) return absl::OkStatus();
  if (client::ValidUtf8(cell) != cell) {
    return absl::InvalidArgumentError("is not UTF-8; save the file as CSV in UTF-8");
  }
  if (column.kind == kState) {
    record.state = cell;
  } else if (column.kind == kReason) {
    record.reason = Unguarded(cell);
  } else if (column.kind == kFeasible) {
    record.exported = true;
  } else if (column.kind == kVariable && !options_[parameter_of_[column.index]].empty()) {
    const int parameter = parameter_of_[column.index];
    const std::string& name = intake_.spec().parameters(parameter).name();
    NATGRAD_ASSIGN_OR_RETURN((*record.trial.mutable_params())[name],
                             options_[parameter].Find(cell, reader_));
  } else if (!cell.empty()) {
    return ReadNumber(column, cell, record);
  } else if (column.kind == kVariable) {
    return absl::InvalidArgumentError("is empty");
  }
  return absl::OkStatus();
}

absl::Status RowReader::ReadNumber(const Column& column, const std::string& cell,
                                   TrialRecord& record) {
  using enum Column::Kind;
  NATGRAD_ASSIGN_OR_RETURN(const double number, reader_.Number(Unguarded(cell)));
  v1::Result& result = *record.trial.mutable_result();
  if (column.kind == kVariable) SetElement(column.index, number, *record.trial.mutable_params());
  if (column.kind == kDerivative) SetElement(column.index, number, *result.mutable_gradient());
  if (column.kind == kMetric) (*result.mutable_metrics())[column.metric] = number;
  if (column.kind == kConstraint) constraints_[column.index] = number;
  if (column.kind == kValue) record.value = number;
  return absl::OkStatus();
}

void RowReader::SetElement(int variable, double number, server::Params& values) const {
  const int index = parameter_of_[variable];
  const v1::Parameter& parameter = intake_.spec().parameters(index);
  v1::Value& value = values[parameter.name()];
  if (parameter.has_real() || parameter.has_integer()) return value.set_real(number);
  // An element that no cell gives stays NaN, and is refused.
  const Space& space = intake_.codec().space();
  auto& elements = *value.mutable_array()->mutable_values();
  while (elements.size() < space.width(index))
    elements.Add(std::numeric_limits<double>::quiet_NaN());
  elements[variable - space.offset(index)] = number;
}

std::string RowReader::FieldOf(const Column& column) const {
  using enum Column::Kind;
  if (column.kind == kValue) return "value";
  if (column.kind == kState) return "state";
  if (column.kind == kReason) return "failure";
  if (column.kind == kMetric) return absl::StrCat("metrics[\"", column.metric, "\"]");
  if (column.kind != kVariable && column.kind != kDerivative) return "";
  const int parameter = parameter_of_[column.index];
  return absl::StrCat(column.kind == kVariable ? "params" : "gradient", "[\"",
                      intake_.spec().parameters(parameter).name(), "\"]");
}

absl::Status RowReader::InColumn(const absl::Status& status) const {
  const std::optional<FieldViolation> violation = ViolationOf(status);
  for (size_t i = 0; violation && i < columns_.size(); ++i) {
    if (FieldOf(columns_[i]) != violation->field) continue;
    // An array has many columns, and the cause names its element.
    const bool shared =
        std::any_of(columns_.begin() + i + 1, columns_.end(),
                    [&](const Column& other) { return FieldOf(other) == violation->field; });
    return shared ? status : FieldError(ColumnField(reader_.header().cells[i]), violation->cause);
  }
  return status;
}

}  // namespace

absl::Status ReadCsvTrials(std::istream& input, const std::string& file, Intake& intake) {
  const CsvColumns known(intake);
  auto reader = table::CsvReader::Open(input, file, std::bind_front(&CsvColumns::IsKnown, &known));
  if (absl::IsNotFound(reader.status())) {
    return absl::InvalidArgumentError(absl::StrCat(
        reader.status().message(), "; expected CSV with a ", ColumnField(known.variables().front()),
        ", or JSON Lines with one object a line"));
  }
  NATGRAD_RETURN_IF_ERROR(reader.status());
  const auto at = [&](const table::Row& row, const absl::Status& status) {
    if (status.ok()) return status;
    return absl::InvalidArgumentError(absl::StrCat(file, ":", row.line, ": ", status.message()));
  };
  const table::Row& header = reader->header();
  const absl::StatusOr<std::vector<Column>> columns = known.Resolve(header.cells);
  NATGRAD_RETURN_IF_ERROR(at(header, columns.status()));
  std::set<std::string> ignored;
  for (size_t i = 0; i < columns->size(); ++i) {
    if ((*columns)[i].kind == Column::Kind::kUnknown) ignored.insert(header.cells[i]);
  }
  ignored.erase("");
  NoteIgnored(file, ignored);

  // The export of no trials has no parameters, so only a row needs them.
  const absl::Status complete = at(header, known.CheckComplete(*columns));
  RowReader rows(*reader, *columns, intake);
  for (table::Row row;;) {
    NATGRAD_ASSIGN_OR_RETURN(const bool found, reader->Next(row));
    if (!found) return absl::OkStatus();
    NATGRAD_RETURN_IF_ERROR(complete);
    // Files that were joined repeat their header.
    if (row.cells != header.cells) NATGRAD_RETURN_IF_ERROR(at(row, rows.Add(row)));
  }
}

}  // namespace natgrad::cli
