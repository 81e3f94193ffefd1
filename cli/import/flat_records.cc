#include "cli/import/flat_records.h"

#include <map>

#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"

namespace natgrad::cli {
namespace {

// A list gives a cell for each element, under headings such as "x[0]". Text gets an apostrophe, so
// that "1" is not taken for the option 1.
void AddCells(const std::string& heading, const worker::Json& json,
              std::map<std::string, std::string>& cells) {
  if (json.has_list_value()) {
    int index = 0;
    for (const worker::Json& item : json.list_value().values()) {
      AddCells(absl::StrCat(heading, "[", index++, "]"), item, cells);
    }
  } else if (json.has_struct_value()) {
    for (const auto& [key, member] : json.struct_value().fields()) {
      AddCells(absl::StrCat(heading, ".", key), member, cells);
    }
  } else if (json.has_number_value()) {
    cells[heading] = NumberText(json.number_value());
  } else if (json.has_bool_value()) {
    cells[heading] = json.bool_value() ? "true" : "false";
  } else {
    cells[heading] = json.has_string_value() ? "'" + json.string_value() : "";
  }
}

}  // namespace

absl::Status FlatRecords::Add(const worker::Json& object, int64_t line,
                              std::set<std::string>& ignored) {
  std::map<std::string, std::string> cells;
  for (const auto& [key, json] : object.struct_value().fields()) {
    const bool optunas_list = key == "system_attrs_constraints" && json.has_list_value();
    AddCells(optunas_list ? "constraints" : key, json, cells);
  }
  std::vector<std::string> headings;
  table::Row row{.line = line};
  for (const auto& [heading, cell] : cells) {
    headings.push_back(heading);
    row.cells.push_back(cell);
  }
  if (!rows_ || headings != headings_) {
    NATGRAD_ASSIGN_OR_RETURN(rows_, RowReader::Create(known_, headings, sink_));
    headings_ = std::move(headings);
    ignored.merge(rows_->Ignored());
  }
  NATGRAD_RETURN_IF_ERROR(rows_->completeness());
  table::NumberReader numbers;
  return rows_->Add(row, numbers);
}

}  // namespace natgrad::cli
