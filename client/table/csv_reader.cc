#include "client/table/csv_reader.h"

#include <re2/re2.h>

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "client/table/cell.h"

namespace natgrad::table {
namespace {

constexpr int kEnd = std::char_traits<char>::eof();

bool EndsRow(int character) { return character == '\n' || character == '\r' || character == kEnd; }

bool IsBlank(const std::string& cell) { return cell.empty(); }

}  // namespace

absl::StatusOr<CsvReader> CsvReader::Open(std::istream& input, std::string name,
                                          const IsKnown& is_known) {
  CsvReader reader(input, std::move(name));
  NATGRAD_RETURN_IF_ERROR(reader.FindHeader(is_known));
  return reader;
}

absl::StatusOr<std::string> CsvReader::ReadPreamble() {
  std::string start(16, '\0');
  start.resize(input_->sgetn(start.data(), std::ssize(start)));
  if (start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff") ||
      absl::StrContains(start, '\0')) {
    return absl::InvalidArgumentError(name_ + ": is UTF-16 or not text; save it as CSV in UTF-8");
  }
  static const RE2 preamble("(?:\xef\xbb\xbf)?(?:\"?(?i:sep)=([^\r\n])\"?(?:\r\n?|\n))?",
                            RE2::Latin1);
  re2::StringPiece rest(start);
  std::string separator;
  RE2::Consume(&rest, preamble, &separator);
  input_->pubseekoff(-std::ssize(rest), std::ios::cur, std::ios::in);
  if (separator.empty()) return ",;\t";
  ++line_;
  return separator;
}

absl::Status CsvReader::FindHeader(const IsKnown& is_known) {
  NATGRAD_ASSIGN_OR_RETURN(const std::string separators, ReadPreamble());
  const auto position = [this] { return input_->pubseekoff(0, std::ios::cur, std::ios::in); };
  const std::streampos start = position();
  const int64_t first_line = line_;

  CsvReader best = *this;
  std::streampos body = start;
  // A title may be a known word, so a wider row wins a tie.
  std::pair<int64_t, int64_t> best_score = {0, kMaxColumns};
  for (const char separator : separators) {
    separator_ = separator;
    line_ = first_line;
    input_->pubseekpos(start, std::ios::in);
    for (int rows = 0; rows < kMaxTitleRows && bytes_ <= kMaxRowBytes; ++rows) {
      const absl::StatusOr<bool> found = ReadRow(header_);
      if (!found.ok()) continue;
      if (!*found) break;
      const std::vector<std::string>& cells = header_.cells;
      const std::pair<int64_t, int64_t> score = {
          std::ranges::count_if(cells, is_known),
          std::ssize(cells) - std::ranges::count_if(cells, IsBlank)};
      if (score <= best_score) continue;
      best_score = score;
      best = *this;
      body = position();
    }
    bytes_ = 0;
  }
  if (best_score.first == 0) {
    return absl::NotFoundError(
        absl::StrCat(name_, ": no header was found in the first ", kMaxTitleRows, " rows"));
  }
  *this = std::move(best);
  input_->pubseekpos(body, std::ios::in);
  return absl::OkStatus();
}

absl::StatusOr<bool> CsvReader::Next(Row& row) {
  NATGRAD_ASSIGN_OR_RETURN(const bool found, ReadRow(row));
  if (!found) return false;
  const size_t width = header_.cells.size();
  if (row.cells.size() > width &&
      !std::all_of(row.cells.begin() + width, row.cells.end(), IsBlank)) {
    return Error(row.line,
                 absl::StrCat("has ", row.cells.size(), " cells, but the header has ", width));
  }
  row.cells.resize(width);
  return true;
}

absl::StatusOr<bool> CsvReader::ReadRow(Row& row) {
  while (input_->sgetc() != kEnd) {
    row.line = line_;
    row.cells.clear();
    bytes_ = 0;
    flaw_.clear();
    while (!EndsRow(ReadCell(row.cells.emplace_back()))) {
      if (row.cells.size() < kMaxColumns) continue;
      return Error(row.line, absl::StrCat("has more than ", kMaxColumns, " cells"));
    }
    if (bytes_ > kMaxRowBytes) {
      return Error(row.line, absl::StrCat("the row is over ", kMaxRowBytes >> 20U, " MiB long"));
    }
    if (!flaw_.empty()) return Error(row.line, flaw_);
    if (!std::ranges::all_of(row.cells, IsBlank)) return true;
  }
  return false;
}

int CsvReader::ReadCell(std::string& cell) {
  const auto is_padding = [this](int c) { return c != separator_ && (c == ' ' || c == '\t'); };
  int next = Take();
  while (is_padding(next)) next = Take();
  const bool quoted = next == '"';
  if (quoted) next = ReadQuoted(cell);
  for (; next != separator_ && !EndsRow(next); next = Take()) {
    if (!quoted) {
      cell += static_cast<char>(next);
    } else if (!is_padding(next)) {
      flaw_ = "text follows a closing quote";
    }
  }
  if (!quoted) absl::StripTrailingAsciiWhitespace(&cell);
  if (next == '\r' && input_->sgetc() == '\n') Take();
  return next;
}

int CsvReader::ReadQuoted(std::string& cell) {
  for (int next = Take(); next != kEnd; next = Take()) {
    if (next == '"') {
      next = Take();
      if (next != '"') return next;
    }
    cell += static_cast<char>(next);
  }
  flaw_ = "a quote is never closed";
  return kEnd;
}

int CsvReader::Take() {
  if (++bytes_ > kMaxRowBytes) return kEnd;
  const int next = input_->sbumpc();
  if (next == '\n' || (next == '\r' && input_->sgetc() != '\n')) ++line_;
  return next;
}

absl::StatusOr<double> CsvReader::Number(const std::string& cell) {
  NATGRAD_ASSIGN_OR_RETURN(const double number, ParseNumber(cell, DecimalMark::kPointOrComma));
  const size_t place = cell.find_first_of(".,");
  if (place == std::string::npos || cell[place] == decimal_mark_) return number;
  static const RE2 grouped(R"(\D*[1-9]\d{0,2},\d{3}\s*)");
  if (decimal_mark_ != 0) {
    return absl::InvalidArgumentError(
        absl::StrCat(Quoted(cell), " is ambiguous, as earlier numbers have a decimal ",
                     decimal_mark_ == '.' ? "point" : "comma",
                     "; use one decimal mark and no thousands separator"));
  }
  if (separator_ != ';' && RE2::FullMatch(cell, grouped)) {
    return absl::InvalidArgumentError(
        Quoted(cell) + " is ambiguous; use a decimal point and no thousands separator");
  }
  decimal_mark_ = cell[place];
  return number;
}

absl::Status CsvReader::Error(int64_t line, const std::string& cause) const {
  return absl::InvalidArgumentError(absl::StrCat(name_, ":", line, ": ", cause));
}

}  // namespace natgrad::table
