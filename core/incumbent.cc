#include "core/incumbent.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "core/archive.h"
#include "core/stable_hash.h"

namespace natgrad {

// Welford's update, arranged so that no intermediate exceeds the values themselves.
void Incumbent::Pool::Add(int64_t result_id, double value) {
  id = std::min(id, result_id);
  const auto n = static_cast<double>(++count);
  if (count > 1) {
    half_deviation = std::hypot(half_deviation * std::sqrt((n - 2) / (n - 1)),
                                (value / 2 - mean / 2) / std::sqrt(n));
  }
  mean += value / n - mean / n;
}

void Incumbent::Pool::Transfer(Archive& archive) {
  archive(id, count, rejected, mean, half_deviation);
}

void Incumbent::Observe(int64_t id, const Point& point, const Outcome& outcome) {
  if (!noisy_) {
    if (!outcome.feasible()) return;
    const Pool result{.id = id, .count = 1, .mean = outcome.value};
    if (!ranking_.empty() && ranking_.begin()->first <= RankOf(result)) return;
    pools_[0] = result;
    return RebuildRanking();
  }
  Pool& pool = pools_[StableHash(point)];
  ranking_.erase(RankOf(pool));
  if (outcome.feasible()) {
    if (pool.count == 0) ++points_seen_;
    if (pool.count > 0) {
      const double least = std::min(outcome.value, pool.mean);
      least_repeated_draw_ = std::min(least, least_repeated_draw_.value_or(least));
    }
    pool.Add(id, outcome.value);
  } else {
    ++pool.rejected;
  }
  if (pool.feasible()) ranking_[RankOf(pool)] = pool;
  if (pools_.size() > kMaxPooledPoints) ForgetWorseHalf();
}

// Among points with equally many results the least mean wins, so only those leaders compete.
std::optional<Incumbent::Best> Incumbent::best() const {
  const Pool* holder = nullptr;
  for (auto leader = ranking_.begin(); leader != ranking_.end();) {
    const Pool& challenger = leader->second;
    if (holder == nullptr || Displaces(challenger, *holder)) holder = &challenger;
    leader = ranking_.lower_bound(
        {challenger.count + 1, -std::numeric_limits<double>::infinity(), INT64_MIN});
  }
  if (holder == nullptr) return std::nullopt;
  return Best{holder->id, holder->mean};
}

// The challenger has more results. The noise is estimated from it alone, since noise far from the
// optimum is often much larger, and is discounted while its results are few.
bool Incumbent::Displaces(const Pool& challenger, const Pool& holder) const {
  if (holder.count == 1 && challenger.count > 2 && holder.mean > least_repeated_draw_) return true;
  const auto n = static_cast<double>(challenger.count);
  const double half_noise = challenger.half_deviation * ((n - 1) / (n + 1));
  const double half_holder_noise = std::max(half_noise, holder.half_deviation);
  // The luckiest of m draws is about sqrt(2 ln m) deviations off.
  const double deviations = 1 + std::sqrt(2 * std::log(points_seen_));
  const double half_allowance =
      deviations * (half_holder_noise / std::sqrt(holder.count) - half_noise / std::sqrt(n));
  const double half_excess = challenger.mean / 2 - holder.mean / 2;
  return std::tie(half_excess, challenger.id) < std::tie(half_allowance, holder.id);
}

void Incumbent::ForgetWorseHalf() {
  using Promise = std::tuple<bool, double, int64_t, uint64_t>;
  const auto promise = [](const auto& entry) {
    const auto& [hash, pool] = entry;
    return Promise(!pool.feasible(), pool.mean, pool.id, hash);
  };
  std::vector<Promise> means;
  means.reserve(pools_.size());
  for (const auto& entry : pools_) means.push_back(promise(entry));
  const auto median = means.begin() + std::ssize(means) / 2;
  std::nth_element(means.begin(), median, means.end());
  const int64_t best_id = best().value_or(Best{}).id;
  absl::erase_if(pools_, [&](const auto& entry) {
    return entry.second.id != best_id && promise(entry) > *median;
  });
  RebuildRanking();
}

void Incumbent::RebuildRanking() {
  ranking_.clear();
  for (const auto& [hash, pool] : pools_) {
    if (pool.feasible()) ranking_[RankOf(pool)] = pool;
  }
}

void Incumbent::Transfer(Archive& archive) {
  archive(points_seen_, least_repeated_draw_, pools_);
  if (archive.restoring()) RebuildRanking();
}

}  // namespace natgrad
