#pragma once

#include <string>
#include <vector>

namespace natgrad::worker {

// Advice on a word that is not among `allowed`: the nearest of them, if one is near, and the list.
std::string Suggest(const std::string& word, const std::vector<std::string>& allowed);

}  // namespace natgrad::worker
