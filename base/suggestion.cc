#include "base/suggestion.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace natgrad {
namespace {

// Enough to list all keys of any table in a job file.
constexpr size_t kMaxListed = 32;
constexpr size_t kMaxWordBytes = 256;

// The Levenshtein distance, ignoring letter case.
size_t EditDistance(const std::string& from, const std::string& to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i < row.size(); ++i) {
      const bool same = absl::ascii_tolower(letter) == absl::ascii_tolower(to[i - 1]);
      const size_t cost = std::min({row[i] + 1, row[i - 1] + 1, diagonal + (same ? 0 : 1)});
      diagonal = std::exchange(row[i], cost);
    }
  }
  return row.back();
}

}  // namespace

std::string Suggest(const std::string& word, const std::vector<std::string>& allowed) {
  std::string advice;
  // A candidate is close if about a third of the word or less has to change.
  size_t nearest = 1 + (word.size() + 1) / 3;
  for (const std::string& candidate : allowed) {
    const size_t distance = word.size() > kMaxWordBytes ? nearest : EditDistance(word, candidate);
    if (distance >= nearest) continue;
    nearest = distance;
    advice = absl::StrCat("did you mean \"", candidate, "\"? ");
  }
  const auto end = allowed.begin() + std::min(allowed.size(), kMaxListed);
  return absl::StrCat(
      advice, advice.empty() ? "allowed: " : "Allowed: ", absl::StrJoin(allowed.begin(), end, ", "),
      end == allowed.end() ? "" : ", ...");
}

}  // namespace natgrad
