// Reads the cells of a row into a trial, for CSV and for flat JSON objects.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/import/csv_columns.h"
#include "cli/import/option_cells.h"
#include "cli/import/trial_record.h"
#include "client/table/csv_reader.h"

namespace natgrad::cli {

// Turns the rows of a table into trials. Errors name a column.
class RowReader {
 public:
  // `sink` must outlive the reader.
  static absl::StatusOr<RowReader> Create(const CsvColumns& known,
                                          const std::vector<std::string>& headings,
                                          RecordSink& sink);

  // The headings that mean nothing to an import.
  std::set<std::string> Ignored() const;

  // An error if the table lacks a parameter's column. Add must not be called in that case.
  const absl::Status& completeness() const { return completeness_; }

  absl::Status Add(const table::Row& row, table::NumberReader& numbers);

 private:
  RowReader(std::vector<std::string> headings, std::vector<Column> columns, RecordSink& sink);

  // The row's cell in the column of this kind. Empty if the table has no such column.
  std::string CellOf(Column::Kind kind, const table::Row& row) const;
  // The heading of a parameter without a condition for which the row has no value.
  std::optional<std::string> MissingParameter(const table::Row& row) const;
  // The name of a parameter that is active at the record's point, but has no value there.
  std::optional<std::string> MissingActiveParameter(const TrialRecord& record) const;
  bool IsConditional(const Column& variable) const;
  absl::Status ReadCell(const Column& column, const std::string& cell, table::NumberReader& numbers,
                        TrialRecord& record);
  absl::Status ReadOption(const Column& column, const std::string& cell,
                          table::NumberReader& numbers, TrialRecord& record) const;
  absl::Status ReadNumber(const Column& column, const std::string& cell,
                          table::NumberReader& numbers, TrialRecord& record);
  absl::Status AppendConstraints(TrialRecord& record) const;
  void SetElement(int variable, double number, server::Params& values) const;
  // The same error with a column in place of the API's field, if there is such a column.
  absl::Status InColumn(const absl::Status& status) const;
  // The path by which the API's errors name the field that this column fills.
  std::string FieldOf(const Column& column) const;

  std::vector<std::string> headings_;
  std::vector<Column> columns_;
  RecordSink* sink_;
  int residual_count_;
  absl::Status completeness_;
  bool from_dakota_or_optuna_ = false;
  // The options of each parameter of the spec.
  std::vector<OptionCells> options_;
  // For each variable of a point, the index of the parameter that it belongs to.
  std::vector<int> parameter_of_;
  // The current row's constraints by index, as their columns may be in any order. Unset: the cell
  // has no value.
  std::map<int, std::optional<double>> constraints_;
};

}  // namespace natgrad::cli
