// Output for people. Users' text is escaped here, so that it cannot steer a terminal.
#pragma once

#include <string>
#include <vector>

namespace natgrad::cli {

// With control characters, line ends among them, written as escapes.
std::string Printable(const std::string& text);

struct TerminalSize {
  size_t columns = 80;
  size_t rows = 24;
};

TerminalSize SizeOfTerminal(int descriptor);

// The first characters of a line: one that wraps could not be rewritten.
std::string Fitted(const std::string& line, const TerminalSize& size);

// Writes to standard error. Lines after the first are indented.
void Note(const std::string& message);

using Rows = std::vector<std::vector<std::string>>;

// Aligned columns.
std::vector<std::string> TableLines(const Rows& rows, const std::string& indent = "");
// Writes them to standard output.
void PrintTable(const Rows& rows, const std::string& indent = "");

// Writes CSV or JSON and a line end to standard output: as it is, unless that is a terminal.
void PrintRecord(const std::string& record);

}  // namespace natgrad::cli
