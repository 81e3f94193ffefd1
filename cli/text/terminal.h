// Output for people. Users' text is escaped here, so that it cannot steer a terminal.
#pragma once

#include <string>
#include <vector>

namespace natgrad::cli {

// The text with its control characters, including line ends, written as escapes.
std::string Printable(const std::string& text);

struct TerminalSize {
  size_t columns = 80;
  size_t rows = 24;
};

// The default size if `descriptor` is no terminal.
TerminalSize SizeOfTerminal(int descriptor);

// Cuts a line to less than the terminal's width, since a line that wraps could not be rewritten.
std::string CutToWidth(const std::string& line, const TerminalSize& size);

// Writes a message to standard error. Lines after the first are indented.
void Note(const std::string& message);

using Rows = std::vector<std::vector<std::string>>;

// The lines of a table with aligned columns.
std::vector<std::string> TableLines(const Rows& rows, const std::string& indent = "");
// Writes TableLines to standard output.
void PrintTable(const Rows& rows, const std::string& indent = "");

// Writes `record` and a line end to standard output. Control characters are escaped only on a
// terminal, so that CSV and JSON reach a file or a pipe unchanged.
void PrintRecord(const std::string& record);

}  // namespace natgrad::cli
