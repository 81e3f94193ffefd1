#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "cli/transfer/row_reader.h"
#include "client/worker/output/json_text.h"

namespace natgrad::cli {

// Reads JSON objects that are the rows of a table, as pandas writes them: each key is a heading.
class FlatRecords {
 public:
  explicit FlatRecords(Intake& intake) : intake_(intake), known_(intake) {}

  // Notes in `ignored` the keys that mean nothing. Errors name a column.
  absl::Status Add(const worker::Json& object, int64_t line, std::set<std::string>& ignored);

 private:
  Intake& intake_;
  const CsvColumns known_;
  // Those of the last object, which the next one mostly shares.
  std::vector<std::string> headings_;
  std::optional<RowReader> rows_;
};

}  // namespace natgrad::cli
