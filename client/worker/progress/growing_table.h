// Finds measurements in the rows of a table that is still being written.
#pragma once

#include <cstdint>
#include <optional>
#include <sstream>
#include <string>

#include "absl/status/status.h"
#include "client/table/csv_reader.h"
#include "client/worker/progress/printed_measurement.h"
#include "client/worker/progress/progress_source.h"

namespace natgrad::worker {

// Takes the forms of table that table::CsvReader does. Its memory does not grow with the table.
class GrowingTable {
 public:
  // `columns` must outlive the table.
  explicit GrowingTable(const ProgressColumns& columns) : columns_(columns) {}
  // The reader points into this object.
  GrowingTable(const GrowingTable&) = delete;
  GrowingTable& operator=(const GrowingTable&) = delete;

  // Takes the next whole lines, and visits each row that has something in the value's column.
  void Scan(const std::string& lines, MeasurementVisitor visit);

  // Why the columns have not been found. OK if they have.
  const absl::Status& header_status() const { return header_status_; }

 private:
  // Starts to read `beginning_` anew.
  absl::Status FindColumns();
  void VisitRows(MeasurementVisitor visit);

  const ProgressColumns& columns_;
  // The whole text so far, while the header is not settled.
  std::string beginning_;
  bool settled_ = false;
  absl::Status header_status_;
  std::istringstream input_;
  std::optional<table::CsvReader> reader_;
  size_t value_column_ = 0;
  std::optional<size_t> step_column_;
};

}  // namespace natgrad::worker
