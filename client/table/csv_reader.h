// Reads tables as programs and spreadsheets save them: UTF-8 with or without a byte order mark;
// commas, semicolons, tabs or aligned columns; a "sep=" line; any line ends; titles above the
// header; a row of units below it; comments; empty lines; padding.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <istream>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/table/number_reader.h"

namespace natgrad::table {

// These limits lie far above real tables. They bound the memory that a damaged file can take.
inline constexpr size_t kMaxRowBytes = size_t{64} << 20U;
inline constexpr size_t kMaxColumns = 4'000'000;
// The header is looked for in this many rows that are not empty, from the top.
inline constexpr int kMaxTitleRows = 100;

// One row of a table. It spans several lines if a quoted cell holds a line end.
struct Row {
  // The line on which the row begins, counting from 1.
  int64_t line = 0;
  // The cells without their quotes, and without the padding outside quotes.
  std::vector<std::string> cells;
  // How many cells the file has for this row, before CsvReader::Next pads or trims it.
  size_t written_cells = 0;
  // Whether the row stands before the data, and each cell is empty or looks like a unit.
  bool may_be_units = false;

  bool IsEmpty() const;
};

// Finds a table's header and separator, and then reads its rows one at a time. Errors are
// INVALID_ARGUMENT, and read "NAME:LINE: CAUSE" or "NAME: CAUSE".
class CsvReader {
 public:
  using IsKnown = std::function<bool(const std::string& heading)>;

  // The header and the separator are those that give the most known headings. `input` must be able
  // to seek, and outlive the reader. NOT_FOUND: no heading is known.
  static absl::StatusOr<CsvReader> Open(std::istream& input, std::string name,
                                        const IsKnown& is_known);

  const Row& header() const { return header_; }

  // Reads the next row, with one cell for each heading. False at the end. Unlike an empty line, a
  // row of empty cells counts, as that is how pandas writes a row of NaN.
  absl::StatusOr<bool> Next(Row& row);

  NumberReader& numbers() { return numbers_; }

 private:
  CsvReader(std::istream& input, std::string name)
      : input_(input.rdbuf()), name_(std::move(name)) {}

  absl::Status FindHeader(const IsKnown& is_known);
  // Skips the byte order mark and the "sep=" line. Returns the separators that are possible.
  absl::StatusOr<std::string> ReadPreamble();
  absl::StatusOr<bool> ReadRow(Row& row);
  // ReadCell returns the character that ended the cell, and ReadQuoted the one after the quotes.
  int ReadCell(std::string& cell);
  int ReadQuoted(std::string& cell);
  bool IsSeparator(int character) const;
  // Reads one byte and counts lines. A row that is too long reads as the end of the file.
  int Take();
  absl::Status Error(int64_t line, const std::string& cause) const;

  std::streambuf* input_;
  std::string name_;
  // A space stands for any run of spaces and tabs.
  char separator_ = ',';
  NumberReader numbers_;
  bool data_began_ = false;
  int64_t line_ = 1;
  Row header_;
  // The length of the row that is being read, and what is wrong with its quotes, if anything.
  size_t bytes_ = 0;
  std::string flaw_;
};

}  // namespace natgrad::table
