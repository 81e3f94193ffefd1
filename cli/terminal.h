// Output for people. Users' text is escaped here, so that it cannot steer a terminal.
#pragma once

#include <string>
#include <vector>

namespace natgrad::cli {

// With control characters, line ends among them, written as escapes.
std::string Printable(const std::string& text);

// Writes to standard error. Lines after the first are indented.
void Note(const std::string& message);

using Rows = std::vector<std::vector<std::string>>;

// Writes aligned columns to standard output.
void PrintTable(const Rows& rows, const std::string& indent = "");

// Writes CSV or JSON and a line end to standard output: as it is, unless that is a terminal.
void PrintRecord(const std::string& record);

}  // namespace natgrad::cli
