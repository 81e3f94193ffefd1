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

// numpy, gnuplot and Dakota put a comment sign in front of their header.
void RemoveCommentSign(std::vector<std::string>& headings, bool aligned,
                       const CsvReader::IsKnown& is_known) {
  static const RE2 sign(R"(^[#%]\s*)", RE2::Latin1);
  if (is_known(headings.front()) || !RE2::Replace(&headings.front(), sign, "")) return;
  if (aligned && headings.front().empty()) headings.erase(headings.begin());
}

// A comment is "#" alone or followed by a space, so that cells such as "#3" and "#N/A" are data.
bool IsComment(const Row& row) {
  const std::string& first = row.cells.front();
  return (first == "#" && row.cells.size() == 1) || first.starts_with("# ");
}

// Whether each cell is empty or a unit, such as "Pa", "kg m^-3", "-" or "[seconds]". Words that
// stand for a missing or failed value are not units.
bool IsUnitsRow(const Row& row) {
  static const RE2 bracketed(R"(\[\D.*\]|\(\D.*\)|\[1(?:/.*)?\]|\(1(?:/.*)?\))", RE2::Latin1);
  static const RE2 symbols(R"((?:1/)?(?:[A-Za-z%\x80-\xff]{1,6}\^?-?\d?(?:[ ./*()-]+|$))+)",
                           RE2::Latin1);
  static const RE2 other_word("(?i)true|false|fail|failed|err|error|crash", RE2::Latin1);
  const auto is_unit = [](const std::string& cell) {
    return RE2::FullMatch(cell, bracketed) ||
           (RE2::FullMatch(cell, symbols) && !RE2::FullMatch(cell, other_word) &&
            !IsNoValue(cell) && !ParseNumber(cell).ok());
  };
  const int64_t units = std::ranges::count_if(row.cells, is_unit);
  const int64_t without_unit = std::ranges::count_if(
      row.cells, [](const std::string& cell) { return cell.empty() || cell == "-"; });
  // A row such as "mass," is a label followed by a missing value, and no row of units.
  const bool label_alone =
      units == 1 && without_unit > 0 && RE2::FullMatch(row.cells.front(), symbols);
  // In a table of one column, an empty cell or a dash is a value that is missing.
  return (units > 0 || row.cells.size() > 1) && units + without_unit == std::ssize(row.cells) &&
         !label_alone;
}

}  // namespace

bool Row::IsEmpty() const { return std::ranges::all_of(cells, IsBlank); }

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
  if (separator.empty()) return ",;\t ";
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
  // A candidate's score is its number of known headings and then, since a title may be a known
  // word,
  // its number of filled cells. The starting score rules out candidates with no known heading.
  std::pair<int64_t, int64_t> best_score = {0, kMaxColumns};
  for (const char separator : separators) {
    // Titles contain spaces too, so spaces are tried only if no other separator gives a header.
    if (separator == ' ' && best_score.first > 0) break;
    separator_ = separator;
    line_ = first_line;
    input_->pubseekpos(start, std::ios::in);
    for (int rows = 0; rows < kMaxTitleRows && bytes_ <= kMaxRowBytes; ++rows) {
      const absl::StatusOr<bool> found = ReadRow(header_);
      if (!found.ok()) continue;
      if (!*found) break;
      std::vector<std::string>& cells = header_.cells;
      const auto has_separator = [](const std::string& cell) {
        return cell.find_first_of(",;") != std::string::npos;
      };
      if (separator == ' ' && std::ranges::any_of(cells, has_separator)) continue;
      RemoveCommentSign(cells, separator == ' ', is_known);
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
  numbers_ = NumberReader(separator_ == ';');
  input_->pubseekpos(body, std::ios::in);
  return absl::OkStatus();
}

absl::StatusOr<bool> CsvReader::Next(Row& row) {
  const size_t width = header_.cells.size();
  while (true) {
    NATGRAD_ASSIGN_OR_RETURN(const bool found, ReadRow(row));
    if (!found) return false;
    // Files that were joined repeat their header.
    if (row.cells == header_.cells || IsComment(row)) continue;
    if (separator_ != ' ' || row.cells.front().find_first_of("#%") != 0) break;
  }
  row.may_be_units = !data_began_ && IsUnitsRow(row);
  data_began_ = !row.may_be_units;
  row.written_cells = row.cells.size();
  const bool too_long =
      row.cells.size() > width && !std::all_of(row.cells.begin() + width, row.cells.end(), IsBlank);
  // With spaces as separators an empty cell leaves no trace, so a short row is ambiguous.
  if (!row.may_be_units && (too_long || (separator_ == ' ' && row.cells.size() < width))) {
    return Error(row.line,
                 absl::StrCat("has ", row.cells.size(), " cells, but the header has ", width));
  }
  row.cells.resize(width);
  numbers_.Observe(row.cells);
  return true;
}

absl::StatusOr<bool> CsvReader::ReadRow(Row& row) {
  while (input_->sgetc() != kEnd) {
    row.line = line_;
    row.cells.clear();
    bytes_ = 0;
    flaw_.clear();
    const bool quoted = input_->sgetc() == '"';
    while (!EndsRow(ReadCell(row.cells.emplace_back()))) {
      if (row.cells.size() < kMaxColumns) continue;
      return Error(row.line, absl::StrCat("has more than ", kMaxColumns, " cells"));
    }
    if (bytes_ > kMaxRowBytes) {
      return Error(row.line, absl::StrCat("the row is over ", kMaxRowBytes >> 20U, " MiB long"));
    }
    if (!flaw_.empty()) return Error(row.line, flaw_);
    // Spaces at the end of a line begin no cell.
    if (separator_ == ' ' && row.cells.size() > 1 && row.cells.back().empty()) row.cells.pop_back();
    if (quoted || row.cells.size() > 1 || !row.IsEmpty()) return true;
  }
  return false;
}

int CsvReader::ReadCell(std::string& cell) {
  const auto is_padding = [this](int c) {
    return (c == ' ' || c == '\t') && (c != separator_ || c == ' ');
  };
  int next = Take();
  while (is_padding(next)) next = Take();
  const bool quoted = next == '"';
  if (quoted) next = ReadQuoted(cell);
  for (; !IsSeparator(next) && !EndsRow(next); next = Take()) {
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

bool CsvReader::IsSeparator(int character) const {
  return character == separator_ || (separator_ == ' ' && character == '\t');
}

int CsvReader::Take() {
  if (++bytes_ > kMaxRowBytes) return kEnd;
  const int next = input_->sbumpc();
  if (next == '\n' || (next == '\r' && input_->sgetc() != '\n')) ++line_;
  return next;
}

absl::Status CsvReader::Error(int64_t line, const std::string& cause) const {
  return absl::InvalidArgumentError(absl::StrCat(name_, ":", line, ": ", cause));
}

}  // namespace natgrad::table
