#include "cli/text/terminal.h"

#include <re2/re2.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <iostream>

#include "absl/strings/escaping.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "client/cpp/text.h"

namespace natgrad::cli {
namespace {

bool StartsCharacter(char byte) { return (byte & 0xc0) != 0x80; }

size_t CountCharacters(const std::string& utf8) {
  return std::ranges::count_if(utf8, StartsCharacter);
}

}  // namespace

std::string Printable(const std::string& text) {
  // Characters that change the writing direction can disguise a line, so they are escaped too.
  static const RE2 control(R"((?s)(.*?)([\p{Cc}\x{202a}-\x{202e}\x{2066}-\x{2069}]))");
  const std::string valid = client::ValidUtf8(text);
  re2::StringPiece rest(valid);
  std::string printable;
  std::string plain;
  std::string character;
  while (RE2::Consume(&rest, control, &plain, &character)) {
    printable += plain + absl::CHexEscape(character);
  }
  return printable + std::string(rest);
}

TerminalSize SizeOfTerminal(int descriptor) {
  winsize size = {};
  ioctl(descriptor, TIOCGWINSZ, &size);
  if (size.ws_col == 0 || size.ws_row == 0) return {};
  return {.columns = size.ws_col, .rows = size.ws_row};
}

std::string CutToWidth(const std::string& line, const TerminalSize& size) {
  size_t characters = 0;
  const auto too_far = [&](char byte) {
    return StartsCharacter(byte) && ++characters == size.columns;
  };
  return {line.begin(), std::ranges::find_if(line, too_far)};
}

void Note(const std::string& message) {
  const std::string spaced = absl::StrReplaceAll(message, {{"\r\n", "\n"}, {"\t", "  "}});
  std::string text;
  for (const absl::string_view line : absl::StrSplit(spaced, '\n')) {
    text += (text.empty() ? "" : "  ") + Printable(std::string(line)) + "\n";
  }
  std::cerr << text;
}

std::vector<std::string> TableLines(const Rows& rows, const std::string& indent) {
  Rows table = rows;
  std::vector<size_t> widths;
  for (std::vector<std::string>& row : table) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t column = 0; column < row.size(); ++column) {
      row[column] = Printable(row[column]);
      // A row's last cell has nothing to push aside, so a long one need not widen its column.
      if (column + 1 == row.size()) break;
      widths[column] = std::max(widths[column], CountCharacters(row[column]));
    }
  }
  std::vector<std::string> lines;
  for (const std::vector<std::string>& row : table) {
    std::string line = indent;
    for (size_t column = 0; column < row.size(); ++column) {
      line += row[column];
      if (column + 1 == row.size()) break;
      line += std::string(widths[column] + 2 - CountCharacters(row[column]), ' ');
    }
    lines.push_back(line.substr(0, line.find_last_not_of(' ') + 1));
  }
  return lines;
}

void PrintTable(const Rows& rows, const std::string& indent) {
  for (const std::string& line : TableLines(rows, indent)) std::cout << line << '\n';
}

void PrintRecord(const std::string& record) {
  static const bool terminal = isatty(STDOUT_FILENO) != 0;
  std::cout << (terminal ? Printable(record) : record) << '\n';
}

}  // namespace natgrad::cli
