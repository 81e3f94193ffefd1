#include "core/analysis/bound/inequality.h"

#include <algorithm>

namespace natgrad {

double Inequality::Violation(std::span<const double> point) const {
  double shortfall = least;
  for (const auto& [column, factor] : entries) shortfall -= factor * point[column];
  return shortfall;
}

Inequality ParityInequality(std::vector<ColumnFactor> signs) {
  // At least one monomial differs from its sign: the sum of (1 - sign * z) / 2 is at least 1.
  Inequality inequality{.least = 2 - static_cast<int>(signs.size())};
  std::ranges::sort(signs);
  for (const auto& [column, sign] : signs) {
    if (inequality.entries.empty() || inequality.entries.back().first != column) {
      inequality.entries.emplace_back(column, 0);
    }
    inequality.entries.back().second -= sign;
  }
  std::erase_if(inequality.entries, [](const ColumnFactor& entry) { return entry.second == 0; });
  return inequality;
}

}  // namespace natgrad
