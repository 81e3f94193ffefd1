#include "client/table/column.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "client/table/cell.h"
#include "client/table/csv_reader.h"

namespace natgrad::table {

absl::StatusOr<std::vector<double>> ReadColumn(std::istream& input, const std::string& name,
                                               const std::string& heading) {
  const auto alike = [&](const std::string& cell) { return absl::EqualsIgnoreCase(cell, heading); };
  absl::StatusOr<CsvReader> reader = CsvReader::Open(input, name, alike);
  if (absl::IsNotFound(reader.status())) {
    return absl::NotFoundError(absl::StrCat(name, ": has no column ", Quoted(heading)));
  }
  NATGRAD_RETURN_IF_ERROR(reader.status());
  const auto refuse = [&](const Row& row, absl::string_view cause) {
    return absl::InvalidArgumentError(
        absl::StrCat(name, ":", row.line, ": column ", Quoted(heading), ": ", cause));
  };

  const std::vector<std::string>& headings = reader->header().cells;
  const bool exact = std::ranges::count(headings, heading) > 0;
  const auto matches = [&](const std::string& cell) {
    return exact ? cell == heading : alike(cell);
  };
  if (std::ranges::count_if(headings, matches) > 1)
    return refuse(reader->header(), "is there twice");
  const size_t column = std::ranges::find_if(headings, matches) - headings.begin();

  std::vector<double> numbers;
  for (Row row;;) {
    NATGRAD_ASSIGN_OR_RETURN(const bool found, reader->Next(row));
    if (!found) return numbers;
    if (row.cells[column].empty()) continue;
    const absl::StatusOr<double> number = reader->Number(row.cells[column]);
    if (!number.ok()) return refuse(row, number.status().message());
    numbers.push_back(*number);
  }
}

}  // namespace natgrad::table
