#pragma once

#include <string>

namespace natgrad::cli {

// Quotes a word where that is needed, so that a printed command can be pasted into a shell.
std::string ShellWord(const std::string& word);

}  // namespace natgrad::cli
