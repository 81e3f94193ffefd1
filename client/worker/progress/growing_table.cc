#include "client/worker/progress/growing_table.h"

#include <algorithm>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "client/table/cell.h"

namespace natgrad::worker {
namespace {

// The search for the header ends after this much text. Both limits lie well beyond the rows in
// which CsvReader looks for one.
constexpr size_t kMaxBeginningBytes = 1 << 20;
constexpr int kMaxBeginningLines = 4 * table::kMaxTitleRows;

// The heading may differ in letter case if none matches exactly.
absl::StatusOr<size_t> IndexOfHeading(const std::vector<std::string>& headings,
                                      const std::string& heading) {
  const bool exact = std::ranges::count(headings, heading) > 0;
  const auto matches = [&](const std::string& cell) {
    return exact ? cell == heading : absl::EqualsIgnoreCase(cell, heading);
  };
  const auto count = std::ranges::count_if(headings, matches);
  if (count == 1) return std::ranges::find_if(headings, matches) - headings.begin();
  return absl::NotFoundError(absl::StrCat("the table has ", count == 0 ? "no" : "more than one",
                                          " column ", table::Quoted(heading)));
}

}  // namespace

void GrowingTable::Scan(const std::string& lines, MeasurementVisitor visit) {
  if (settled_) {
    if (!header_status_.ok()) return;
    input_.str(lines);
    return VisitRows(visit);
  }
  // A title may look like the header until the true one comes. So the beginning is read again and
  // again, until a row has numbers.
  beginning_ += lines;
  settled_ = beginning_.size() > kMaxBeginningBytes ||
             std::ranges::count(beginning_, '\n') > kMaxBeginningLines;
  header_status_ = FindColumns();
  if (!header_status_.ok()) return;
  VisitRows([&](const PrintedMeasurement& row) { settled_ = settled_ || row.value.ok(); });
  if (!settled_) return;
  header_status_ = FindColumns();
  VisitRows(visit);
}

absl::Status GrowingTable::FindColumns() {
  const auto is_known = [&](const std::string& cell) {
    return absl::EqualsIgnoreCase(cell, columns_.value) ||
           (columns_.step && absl::EqualsIgnoreCase(cell, *columns_.step));
  };
  input_.str(beginning_);
  absl::StatusOr<table::CsvReader> reader = table::CsvReader::Open(input_, "table", is_known);
  if (absl::IsNotFound(reader.status())) return IndexOfHeading({}, columns_.value).status();
  NATGRAD_ASSIGN_OR_RETURN(reader_, std::move(reader));
  const std::vector<std::string>& headings = reader_->header().cells;
  NATGRAD_ASSIGN_OR_RETURN(value_column_, IndexOfHeading(headings, columns_.value));
  if (!columns_.step) return absl::OkStatus();
  NATGRAD_ASSIGN_OR_RETURN(step_column_, IndexOfHeading(headings, *columns_.step));
  return absl::OkStatus();
}

void GrowingTable::VisitRows(MeasurementVisitor visit) {
  for (table::Row row;;) {
    const absl::StatusOr<bool> found = reader_->Next(row);
    if (!found.ok()) {
      visit({.value = found.status()});
      continue;
    }
    if (!*found) return;
    const bool is_remark = row.written_cells == 1 && row.cells.size() > 1;
    if (row.may_be_units || is_remark || row.cells[value_column_].empty()) continue;
    PrintedMeasurement printed{.value = reader_->numbers().Read(row.cells[value_column_])};
    if (step_column_) printed.step = reader_->numbers().Read(row.cells[*step_column_]);
    visit(printed);
  }
}

}  // namespace natgrad::worker
