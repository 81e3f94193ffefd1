#include "core/gaussian/sample.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

namespace natgrad {

namespace {

// The largest generation for RankByCounting, whose time is quadratic in the size. It must fit the
// 64-bit mask there.
constexpr int kMaxCounted = 32;

// Counts the first `size` values that are below `limit`, two at a time in vector registers. If
// `size` is odd this also reads values[size], which must be infinity.
unsigned CountBelow(const std::array<double, kMaxCounted + 1>& values, int size, double limit) {
  using Pair [[gnu::vector_size(16)]] = double;
  decltype(Pair{} < limit) counts = {};
  for (int j = 0; j < size; j += 2) counts -= Pair{values[j], values[j + 1]} < limit;
  return counts[0] + counts[1];
}

// A stable sort for a small generation without failures or constraints. A sample's rank is the
// number of smaller values. This beats std::stable_sort because it has no branches to mispredict,
// and moves each sample once.
void RankByCounting(std::vector<ScoredSample>& generation) {
  const int size = generation.size();
  std::array<double, kMaxCounted + 1> values;  // NOLINT(*-member-init)
  values[size] = std::numeric_limits<double>::infinity();
  for (int i = 0; i < size; ++i) values[i] = generation[i].outcome.value;
  std::array<uint8_t, kMaxCounted> order{};
  uint64_t taken = 0;
  for (int i = 0; i < size; ++i) {
    unsigned place = CountBelow(values, size, values[i]);
    place += std::countr_one(taken >> place);  // Skips the ranks that earlier ties took.
    taken |= uint64_t{1} << place;
    order[place] = i;
  }
  std::vector<ScoredSample> ranked;
  ranked.reserve(size);
  for (int i = 0; i < size; ++i) ranked.push_back(std::move(generation[order[i]]));
  generation.swap(ranked);
}

}  // namespace

void Sample::Pack(std::shared_ptr<Placement> placement, double reach) {
  const Eigen::MatrixXd forms = std::exchange(FullForms(), {});
  Packed& packed = packed_.emplace_back();
  packed.whitened = FixedPoint<int16_t>(forms.col(0));
  if (forms.col(1) != forms.col(0)) packed.step = FixedPoint<int32_t>(forms.col(1));
  packed.placement = std::move(placement);
  packed.reach = reach;
  was_packed_ = true;
}

Sample::Form Sample::PackedWhitened() const { return packed_.front().whitened.numbers(); }

Sample::Form Sample::PackedStep() const {
  if (packed_.front().step.empty()) return PackedWhitened();
  return packed_.front().step.numbers();
}

Sample::Form Sample::PackedPosition() const {
  const Packed& packed = packed_.front();
  return packed.placement->mean + packed.reach * packed.placement->scales.cwiseProduct(step());
}

void Sample::Unpack() {
  forms_.resize(packed_.front().placement->mean.size(), 3);
  forms_ << whitened(), step(), position();
  packed_.clear();
}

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
