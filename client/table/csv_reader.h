// Reads CSV as programs and spreadsheets save it: UTF-8 with or without a byte order mark; commas,
// semicolons or tabs; a "sep=" line; any line ends; titles above the header; empty rows; padding.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <istream>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace natgrad::table {

inline constexpr size_t kMaxRowBytes = size_t{64} << 20U;
inline constexpr size_t kMaxColumns = 4'000'000;
// The header is among this many first rows that are not empty.
inline constexpr int kMaxTitleRows = 100;

struct Row {
  // Where the row begins, counting from 1.
  int64_t line = 0;
  // Without their quotes, and without the padding outside quotes.
  std::vector<std::string> cells;
};

// Errors are INVALID_ARGUMENT, and read "NAME:LINE: CAUSE" or "NAME: CAUSE".
class CsvReader {
 public:
  using IsKnown = std::function<bool(const std::string& heading)>;

  // The header and the separator are those that give the most known headings. `input` must be able
  // to seek, and outlive the reader. NOT_FOUND: no heading is known.
  static absl::StatusOr<CsvReader> Open(std::istream& input, std::string name,
                                        const IsKnown& is_known);

  const Row& header() const { return header_; }

  // Reads the next row that is not empty, with one cell for each heading. False at the end.
  absl::StatusOr<bool> Next(Row& row);

  // Also takes NaN, infinities, Fortran's 1.5D+03 and decimal commas. It refuses what may have a
  // thousands separator, judging by the cells that it was given before. The error is a bare cause.
  absl::StatusOr<double> Number(const std::string& cell);

 private:
  CsvReader(std::istream& input, std::string name)
      : input_(input.rdbuf()), name_(std::move(name)) {}

  absl::Status FindHeader(const IsKnown& is_known);
  // Skips the byte order mark and the "sep=" line. Returns the separators that are possible.
  absl::StatusOr<std::string> ReadPreamble();
  absl::StatusOr<bool> ReadRow(Row& row);
  // Each returns the character that ended its part.
  int ReadCell(std::string& cell);
  int ReadQuoted(std::string& cell);
  int Take();
  absl::Status Error(int64_t line, const std::string& cause) const;

  std::streambuf* input_;
  std::string name_;
  char separator_ = ',';
  char decimal_mark_ = 0;
  int64_t line_ = 1;
  Row header_;
  // Of the row that is being read.
  size_t bytes_ = 0;
  std::string flaw_;
};

}  // namespace natgrad::table
