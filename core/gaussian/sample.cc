#include "core/gaussian/sample.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <utility>

namespace natgrad {

namespace {

constexpr int kMaxCounted = 32;

// Counts each value's place, which has no branches to mispredict and moves each sample once.
void RankByCounting(std::vector<ScoredSample>& generation) {
  const int size = generation.size();
  std::array<double, kMaxCounted> values{};
  for (int i = 0; i < size; ++i) values[i] = generation[i].outcome.value;
  std::array<uint8_t, kMaxCounted> order{};
  uint64_t taken = 0;
  for (int i = 0; i < size; ++i) {
    unsigned place = 0;
#pragma GCC unroll 4
    for (int j = 0; j < size; ++j) place += values[j] < values[i] ? 1 : 0;
    place += std::countr_one(taken >> place);  // Past earlier ties.
    taken |= uint64_t{1} << place;
    order[place] = i;
  }
  std::vector<ScoredSample> ranked;
  ranked.reserve(size);
  for (int i = 0; i < size; ++i) ranked.push_back(std::move(generation[order[i]]));
  generation.swap(ranked);
}

}  // namespace

void Rank(std::vector<ScoredSample>& generation) {
  const auto plain = [](const ScoredSample& scored) {
    return !scored.outcome.failed && scored.outcome.constraints.empty();
  };
  if (generation.size() <= kMaxCounted && std::ranges::all_of(generation, plain)) {
    return RankByCounting(generation);
  }
  std::ranges::stable_sort(generation, RanksBefore, &ScoredSample::outcome);
}

bool IsFlat(std::span<const ScoredSample> ranked) {
  return !RanksBefore(ranked.front().outcome, ranked.back().outcome);
}

double MaxInjectedLength(int dimension) {
  return std::sqrt(dimension) + 2.0 * dimension / (dimension + 2);
}

}  // namespace natgrad
