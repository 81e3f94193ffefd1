#include "core/gaussian/sample.h"

#include <algorithm>
#include <cmath>

namespace natgrad {

void Rank(std::vector<ScoredSample>& generation) {
  std::ranges::stable_sort(generation, RanksBefore, &ScoredSample::outcome);
}

bool IsFlat(std::span<const ScoredSample> ranked) {
  return !RanksBefore(ranked.front().outcome, ranked.back().outcome);
}

double MaxInjectedLength(int dimension) {
  return std::sqrt(dimension) + 2.0 * dimension / (dimension + 2);
}

}  // namespace natgrad
