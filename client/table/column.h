// The numbers under one heading of a table. The heading may differ in letter case if none matches
// exactly. NOT_FOUND: there is no such column, or it has no row. A row that begins in the
// first `stale_lines` lines does not count.
#pragma once

#include <cstdint>
#include <istream>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace natgrad::table {

// That of the last row, whatever the earlier rows hold. NaN: the row has no value there.
absl::StatusOr<double> ReadLastOfColumn(std::istream& input, const std::string& name,
                                        const std::string& heading, int64_t stale_lines = 0);

// One for each row that reaches the column, but for a row of units. A cell without a value is an
// error, as leaving it out would move the later numbers.
absl::StatusOr<std::vector<double>> ReadColumn(std::istream& input, const std::string& name,
                                               const std::string& heading, int64_t stale_lines = 0);

struct NumberCell {
  int64_t line = 0;
  // NaN: the cell has no value.
  double number = 0;
};

// One for each row that has anything in it, but for a row of units.
absl::StatusOr<std::vector<NumberCell>> ReadColumnWithGaps(std::istream& input,
                                                           const std::string& name,
                                                           const std::string& heading);

}  // namespace natgrad::table
