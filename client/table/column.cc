#include "client/table/column.h"

#include <algorithm>
#include <limits>

#include "absl/functional/function_ref.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "client/table/cell.h"
#include "client/table/csv_reader.h"

namespace natgrad::table {
namespace {

absl::Status ColumnError(const std::string& name, const Row& row, const std::string& heading,
                         absl::string_view cause) {
  return absl::InvalidArgumentError(
      absl::StrCat(name, ":", row.line, ": column ", Quoted(heading), ": ", cause));
}

absl::Status EmptyColumn(const std::string& heading, int64_t stale_lines) {
  return absl::NotFoundError(absl::StrCat("the column ", Quoted(heading),
                                          stale_lines > 0 ? " has no new row" : " is empty"));
}

// Whether the row is a line of text, such as "Done", among the rows of a wider table.
bool IsRemark(const Row& row) {
  const std::string& first = row.cells.front();
  return row.written_cells == 1 && row.cells.size() > 1 && !IsNoValue(first) &&
         first.find_first_of("+-.0123456789") != 0 && !ParseNumber(first).ok();
}

// Calls `visit` for each row of data, with the column's index and the table's NumberReader.
absl::Status ScanColumn(std::istream& input, const std::string& name, const std::string& heading,
                        int64_t stale_lines,
                        absl::FunctionRef<absl::Status(const Row&, size_t, NumberReader&)> visit) {
  const auto alike = [&](const std::string& cell) { return absl::EqualsIgnoreCase(cell, heading); };
  absl::StatusOr<CsvReader> reader = CsvReader::Open(input, name, alike);
  if (absl::IsNotFound(reader.status())) {
    return absl::NotFoundError(absl::StrCat(name, ": has no column ", Quoted(heading)));
  }
  NATGRAD_RETURN_IF_ERROR(reader.status());

  const std::vector<std::string>& headings = reader->header().cells;
  const bool exact = std::ranges::count(headings, heading) > 0;
  const auto matches = [&](const std::string& cell) {
    return exact ? cell == heading : alike(cell);
  };
  if (std::ranges::count_if(headings, matches) > 1) {
    return ColumnError(name, reader->header(), heading, "is there twice");
  }
  const size_t column = std::ranges::find_if(headings, matches) - headings.begin();

  for (Row row;;) {
    NATGRAD_ASSIGN_OR_RETURN(const bool found, reader->Next(row));
    if (!found) return absl::OkStatus();
    if (row.line <= stale_lines || row.may_be_units || IsRemark(row)) continue;
    NATGRAD_RETURN_IF_ERROR(visit(row, column, reader->numbers()));
  }
}

}  // namespace

absl::StatusOr<double> ReadLastOfColumn(std::istream& input, const std::string& name,
                                        const std::string& heading, int64_t stale_lines) {
  absl::StatusOr<double> last = EmptyColumn(heading, stale_lines);
  const auto read = [&](const Row& row, size_t column, NumberReader& numbers) {
    const std::string& cell = row.cells[column];
    last = IsNoValue(cell) ? std::numeric_limits<double>::quiet_NaN() : numbers.Read(cell);
    if (row.IsEmpty() && row.written_cells > 1) {
      last = absl::InvalidArgumentError(
          "the last row has only separators, as a row of NaN may; if it is padding, leave it out");
    }
    if (!last.ok()) last = ColumnError(name, row, heading, last.status().message());
    return absl::OkStatus();
  };
  NATGRAD_RETURN_IF_ERROR(ScanColumn(input, name, heading, stale_lines, read));
  return last;
}

absl::StatusOr<std::vector<double>> ReadColumn(std::istream& input, const std::string& name,
                                               const std::string& heading, int64_t stale_lines) {
  std::vector<double> list;
  const auto read = [&](const Row& row, size_t column, NumberReader& numbers) {
    if (column >= row.written_cells) return absl::OkStatus();
    const std::string& cell = row.cells[column];
    if (cell.empty()) return ColumnError(name, row, heading, "is empty");
    const absl::StatusOr<double> number = numbers.Read(cell);
    if (!number.ok()) return ColumnError(name, row, heading, number.status().message());
    list.push_back(*number);
    return absl::OkStatus();
  };
  NATGRAD_RETURN_IF_ERROR(ScanColumn(input, name, heading, stale_lines, read));
  if (list.empty()) return EmptyColumn(heading, stale_lines);
  return list;
}

absl::StatusOr<std::vector<NumberCell>> ReadColumnWithGaps(std::istream& input,
                                                           const std::string& name,
                                                           const std::string& heading) {
  std::vector<NumberCell> cells;
  const auto read = [&](const Row& row, size_t column, NumberReader& numbers) {
    if (row.IsEmpty()) return absl::OkStatus();
    const std::string& cell = row.cells[column];
    const absl::StatusOr<double> number =
        IsNoValue(cell) ? std::numeric_limits<double>::quiet_NaN() : numbers.Read(cell);
    if (!number.ok()) return ColumnError(name, row, heading, number.status().message());
    cells.push_back({row.line, *number});
    return absl::OkStatus();
  };
  NATGRAD_RETURN_IF_ERROR(ScanColumn(input, name, heading, /*stale_lines=*/0, read));
  return cells;
}

}  // namespace natgrad::table
