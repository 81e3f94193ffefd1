#include "core/analysis/bound/cycle_search.h"

#include <algorithm>
#include <functional>
#include <queue>
#include <utility>

namespace natgrad {
namespace {

// Added to the length of each edge, so that the shortest of equally violated cycles is found.
constexpr double kEdgeToll = 1e-6;
// A rough estimate, in the units of kBoundWork (lower_bound.h).
constexpr int kWorkPerArc = 12;

}  // namespace

void CycleSearch::AddEdge(int first, int second, int column) {
  arcs_.resize(std::max<size_t>(arcs_.size(), std::max(first, second) + 1));
  arcs_[first].push_back({second, column});
  arcs_[second].push_back({first, column});
}

void CycleSearch::Separate(std::span<const double> point, int64_t& work,
                           std::vector<Inequality>& found) {
  cleared_.assign(arcs_.size(), false);
  for (size_t source = 0; source < arcs_.size() && work > 0; ++source) {
    if (arcs_[source].size() < 2) continue;
    std::optional<Inequality> cycle = SearchFrom(source, point, work);
    cleared_[source] = !cycle;
    if (cycle) found.push_back(*std::move(cycle));
  }
}

std::optional<Inequality> CycleSearch::SearchFrom(int source, std::span<const double> point,
                                                  int64_t& work) {
  labels_.assign(2 * arcs_.size(), {});
  work -= labels_.size();
  labels_[2 * source].distance = 0;
  using Entry = std::pair<double, int>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
  for (queue.emplace(0, 2 * source); !queue.empty();) {
    const auto [distance, copy] = queue.top();
    queue.pop();
    if (std::exchange(labels_[copy].settled, true)) continue;
    // The paths to a node's two copies close a walk with an odd number of changes.
    if (distance + labels_[copy ^ 1].distance < 1 - kLeastViolation) return CycleThrough(copy);
    work -= kWorkPerArc * arcs_[copy / 2].size();
    for (const auto& [to, column] : arcs_[copy / 2]) {
      if (cleared_[to]) continue;
      const double mean = std::clamp(point[column], -1.0, 1.0);
      for (const int change : {0, 1}) {
        const int next = 2 * to + (copy % 2 ^ change);
        const double farther = distance + (change == 1 ? 1 + mean : 1 - mean) / 2 + kEdgeToll;
        if (farther >= labels_[next].distance) continue;
        labels_[next] = {farther, copy, column};
        queue.emplace(farther, next);
      }
    }
  }
  return std::nullopt;
}

Inequality CycleSearch::CycleThrough(int copy) const {
  std::vector<ColumnFactor> signs;
  // Back along both paths, to where they meet.
  for (int farther = copy, nearer = copy ^ 1; farther != nearer;) {
    if (labels_[farther].distance < labels_[nearer].distance) std::swap(farther, nearer);
    const Label& label = labels_[farther];
    signs.emplace_back(label.column, label.previous % 2 == farther % 2 ? 1 : -1);
    farther = label.previous;
  }
  return ParityInequality(std::move(signs));
}

}  // namespace natgrad
