// Reads the numbers under one heading of a table. The heading may differ in letter case if none
// matches exactly. `name` is the file's name for error messages. Rows that begin in the first
// `stale_lines` lines were there before the simulation, and are skipped. NOT_FOUND means that there
// is no such column, or that it has no row.
#pragma once

#include <cstdint>
#include <istream>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace natgrad::table {

// Reads the number in the last row, whatever earlier rows hold. NaN: that cell has no value.
absl::StatusOr<double> ReadLastOfColumn(std::istream& input, const std::string& name,
                                        const std::string& heading, int64_t stale_lines = 0);

// Reads a number from each row that is long enough to reach the column, except a row of units. A
// cell without a value is an error, as leaving it out would shift the later numbers.
absl::StatusOr<std::vector<double>> ReadColumn(std::istream& input, const std::string& name,
                                               const std::string& heading, int64_t stale_lines = 0);

// A number, and the line of the file on which its row begins.
struct NumberCell {
  int64_t line = 0;
  // NaN: the cell has no value.
  double number = 0;
};

// Reads a cell from each row that is not empty, except a row of units. Cells may lack a value.
absl::StatusOr<std::vector<NumberCell>> ReadColumnWithGaps(std::istream& input,
                                                           const std::string& name,
                                                           const std::string& heading);

}  // namespace natgrad::table
