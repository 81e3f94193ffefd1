// Tells decimal points, decimal commas and marks of thousands apart in a table's numbers.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace natgrad::table {

// Reads the numbers of one table, which has either decimal points or decimal commas.
class NumberReader {
 public:
  // Tables with semicolons between their cells come from places that write a decimal comma.
  explicit NumberReader(bool semicolons = false) : semicolons_(semicolons) {}

  // Notes whether any of a row's cells, even of those that are not read, has a decimal comma.
  void Observe(const std::vector<std::string>& cells);

  // Accepts what ParseNumber does, a decimal comma, and thousands as in 1,234.5 or 1.234,5. A mark
  // that could be either, judging by the earlier cells, is refused. An error names no place.
  absl::StatusOr<double> Read(const std::string& cell);

 private:
  bool semicolons_;
  bool observed_comma_ = false;
  // The decimal mark of the cells that were read so far. Zero: none has had one.
  char decimal_mark_ = 0;
};

}  // namespace natgrad::table
