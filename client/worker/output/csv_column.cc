#include "client/worker/output/csv_column.h"

#include <algorithm>
#include <sstream>

#include "base/status_macros.h"
#include "client/table/column.h"
#include "client/worker/output/printed_text.h"

namespace natgrad::worker {
namespace {

absl::StatusOr<std::istringstream> OpenTable(const Tail& output) {
  if (output.cut) return absl::OutOfRangeError("the table is larger than 8 MiB");
  return std::istringstream(PrintedText({.text = output.earlier + output.text}));
}

// The number of lines that the table had before the simulation appended to it.
int64_t EarlierLines(const Tail& output) {
  const std::string text = PrintedText({.text = output.earlier});
  return std::ranges::count(text, '\n') + (text.empty() || text.ends_with('\n') ? 0 : 1);
}

}  // namespace

absl::StatusOr<double> CsvColumn::Find(const Tail& output) const {
  NATGRAD_ASSIGN_OR_RETURN(std::istringstream input, OpenTable(output));
  return table::ReadLastOfColumn(input, "table", heading, EarlierLines(output));
}

absl::StatusOr<std::vector<double>> CsvColumn::FindAll(const Tail& output) const {
  NATGRAD_ASSIGN_OR_RETURN(std::istringstream input, OpenTable(output));
  return table::ReadColumn(input, "table", heading, EarlierLines(output));
}

}  // namespace natgrad::worker
