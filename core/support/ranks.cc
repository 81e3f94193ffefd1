#include "core/support/ranks.h"

#include <algorithm>
#include <numeric>

namespace natgrad {

std::vector<double> CenteredRanks(std::span<const Outcome> outcomes) {
  const auto before = [&](size_t left, size_t right) {
    return RanksBefore(outcomes[left], outcomes[right]);
  };
  std::vector<size_t> order(outcomes.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), before);
  std::vector<double> ranks(outcomes.size());
  for (auto tie = order.begin(); tie != order.end();) {
    const auto end = std::upper_bound(tie, order.end(), *tie, before);
    const auto better_less_worse = static_cast<double>((tie - order.begin()) - (order.end() - end));
    for (; tie != end; ++tie) ranks[*tie] = better_less_worse / static_cast<double>(order.size());
  }
  return ranks;
}

}  // namespace natgrad
