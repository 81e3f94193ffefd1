#include "core/boolean/sngd/recent_results.h"

#include <algorithm>
#include <iterator>
#include <numeric>
#include <utility>

namespace natgrad {

bool RecentResults::Contains(const SpinVector& point) const {
  return std::ranges::find(spins, point) != spins.end();
}

void RecentResults::Add(SpinVector point, Outcome outcome) {
  spins.push_back(std::move(point));
  outcomes.push_back(std::move(outcome));
  ++batch_size;
}

void RecentResults::Append(RecentResults batch, int memory) {
  batch_size = batch.size();
  const int forgotten = std::clamp(size() + batch_size - memory, 0, size());
  spins.erase(spins.begin(), spins.begin() + forgotten);
  outcomes.erase(outcomes.begin(), outcomes.begin() + forgotten);
  std::ranges::move(batch.spins, std::back_inserter(spins));
  std::ranges::move(batch.outcomes, std::back_inserter(outcomes));
}

RecentResults RecentResults::Best(int count) const {
  std::vector<int> order(size());
  std::iota(order.rbegin(), order.rend(), 0);
  std::ranges::stable_sort(order, RanksBefore, [&](int i) -> auto& { return outcomes[i]; });
  RecentResults best;
  for (const int i : std::span(order).first(std::min(count, size())))
    best.Add(spins[i], outcomes[i]);
  return best;
}

void RecentResults::Transfer(Archive& archive) {
  archive(spins, outcomes, batch_size);
  if (spins.size() != outcomes.size() || batch_size < 0 || batch_size > size()) archive.Reject();
}

}  // namespace natgrad
