// Imports JSON objects that are flat rows of a table, unlike the nested objects of an export.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "cli/import/row_reader.h"
#include "client/worker/output/json_text.h"

namespace natgrad::cli {

// Reads JSON objects that are the rows of a table, as pandas writes them: each key is a heading.
class FlatRecords {
 public:
  explicit FlatRecords(RecordSink& sink) : sink_(sink), known_(sink) {}

  // Imports one object, and adds its unknown keys to `ignored`. Errors name a column.
  absl::Status Add(const worker::Json& object, int64_t line, std::set<std::string>& ignored);

 private:
  RecordSink& sink_;
  const CsvColumns known_;
  // The headings of the last object and their reader, kept since the next object mostly has the
  // same.
  std::vector<std::string> headings_;
  std::optional<RowReader> rows_;
};

}  // namespace natgrad::cli
