#include "core/boolean/best_results.h"

#include <algorithm>

namespace natgrad {
namespace {

// Affects only the reported marginals, whose resolution it sets.
constexpr int kBestResults = 32;

}  // namespace

void BestResults::Add(const Solution& result) {
  if (result.outcome.failed) return;
  const auto place =
      std::ranges::upper_bound(ranked_, result.outcome, RanksBefore, &Solution::outcome);
  if (place - ranked_.begin() == kBestResults) return;
  if (std::ranges::find(ranked_, result.spins, &Solution::spins) != ranked_.end()) return;
  ranked_.insert(place, result);
  if (ranked_.size() > kBestResults) ranked_.pop_back();
}

std::vector<Marginal> BestResults::Marginals() const {
  if (ranked_.empty()) return {};
  std::vector<Marginal> marginals;
  for (int spin = 0; spin < std::ssize(ranked_.front().spins); ++spin) {
    const double ups =
        std::ranges::count_if(ranked_, [&](const Solution& kept) { return kept.spins[spin] > 0; });
    const double share = ups / ranked_.size();
    marginals.push_back({spin, {1 - share, share}});
  }
  return marginals;
}

}  // namespace natgrad
