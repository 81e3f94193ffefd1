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

  // Takes what ParseNumber does, a decimal comma, and thousands as in 1,234.5 or 1.234,5. It
  // refuses a mark that could be either, judging by the earlier cells. The error is a bare cause.
  absl::StatusOr<double> Read(const std::string& cell);

 private:
  bool semicolons_;
  bool observed_comma_ = false;
  // Of the cells that were read. Zero: none had one.
  char decimal_mark_ = 0;
};

}  // namespace natgrad::table
