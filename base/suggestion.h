// Advice for a misspelled key or name.
#pragma once

#include <string>
#include <vector>

namespace natgrad {

// Returns "did you mean ...?" if one of `allowed` is close to `word`, and then the allowed words.
std::string Suggest(const std::string& word, const std::vector<std::string>& allowed);

}  // namespace natgrad
