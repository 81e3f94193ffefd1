// Reads a table of trials from CSV. See ReadCsvTrials in trial_record.h.
#include <algorithm>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "cli/import/row_reader.h"

namespace natgrad::cli {

absl::Status ReadCsvTrials(std::istream& input, const std::string& file, RecordSink& sink) {
  const CsvColumns known(sink);
  auto reader = table::CsvReader::Open(input, file, std::bind_front(&CsvColumns::IsKnown, &known));
  if (absl::IsNotFound(reader.status())) {
    return absl::InvalidArgumentError(
        absl::StrCat(reader.status().message(), "; expected CSV with a ",
                     ColumnField(known.variables().front()), ", or JSON objects"));
  }
  NATGRAD_RETURN_IF_ERROR(reader.status());
  const table::Row& header = reader->header();
  absl::StatusOr<RowReader> rows = RowReader::Create(known, header.cells, sink);
  NATGRAD_RETURN_IF_ERROR(AtLine(file, header.line, rows.status()));
  NoteIgnored(file, rows->Ignored(), sink);
  // An export of no trials has no parameter columns. So in an export, which is known by its column
  // "feasible", missing parameters are an error only once there is a row.
  const absl::Status complete = AtLine(file, header.line, rows->completeness());
  if (std::ranges::count(header.cells, "feasible") == 0) NATGRAD_RETURN_IF_ERROR(complete);

  for (table::Row row;;) {
    NATGRAD_ASSIGN_OR_RETURN(const bool found, reader->Next(row));
    if (!found) return absl::OkStatus();
    if (row.IsEmpty()) continue;
    NATGRAD_RETURN_IF_ERROR(complete);
    // Short options look like units too, so such a row is skipped only if it fails as a trial.
    const absl::Status added = rows->Add(row, reader->numbers());
    if (!row.may_be_units) NATGRAD_RETURN_IF_ERROR(AtLine(file, row.line, added));
  }
}

}  // namespace natgrad::cli
