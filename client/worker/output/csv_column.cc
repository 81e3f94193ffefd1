#include "client/worker/output/csv_column.h"

#include <sstream>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "client/table/column.h"

namespace natgrad::worker {

absl::StatusOr<double> CsvColumn::Find(const Tail& output) const {
  NATGRAD_ASSIGN_OR_RETURN(const std::vector<double> numbers, FindAll(output));
  return numbers.back();
}

absl::StatusOr<std::vector<double>> CsvColumn::FindAll(const Tail& output) const {
  if (output.cut) return absl::OutOfRangeError("the table is larger than 8 MiB");
  std::istringstream input(output.text);
  absl::StatusOr<std::vector<double>> numbers = table::ReadColumn(input, "table", heading);
  if (!numbers.ok() || !numbers->empty()) return numbers;
  return absl::NotFoundError(absl::StrCat("the column \"", heading, "\" is empty"));
}

}  // namespace natgrad::worker
