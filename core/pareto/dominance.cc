#include "core/pareto/dominance.h"

#include <algorithm>
#include <numeric>

namespace natgrad {

// In lexicographic order, only an earlier vector can dominate a later one. The latest are the
// likeliest to, and with two objectives they are the only ones that need a look.
std::vector<int> NonDominated(std::span<const Values> vectors) {
  std::vector<int> order(vectors.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order,
                           [&](int left, int right) { return vectors[left] < vectors[right]; });
  std::vector<int> kept;
  for (const int i : order) {
    const auto last = vectors[i].size() == 2 && !kept.empty() ? kept.rbegin() + 1 : kept.rend();
    const auto dominates = [&](int other) { return Dominates(vectors[other], vectors[i]); };
    if (std::none_of(kept.rbegin(), last, dominates)) kept.push_back(i);
  }
  std::ranges::sort(kept);
  return kept;
}

}  // namespace natgrad
