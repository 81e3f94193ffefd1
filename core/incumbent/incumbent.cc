#include "core/incumbent/incumbent.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/support/archive.h"
#include "core/support/stable_hash.h"

namespace natgrad {
namespace {

// The evidence (pooled_results.h) that confirms a target. A search tests many points, and each
// after every repeat, so it is high: Student's t must reach 15 with 3 repeats, 5.7 with 8, and
// 3.6 with very many. Tuned with bench/noisy_stops.py.
constexpr double kTargetEvidence = 13;

// The evidence of reliability that 10, 8, 4 and 2 feasible repeats in a row give.
constexpr double kTargetReliability = 5.8;
constexpr double kProvedReliability = 4.7;
constexpr double kLikelyReliability = 2.3;
constexpr double kPlausibleReliability = 1.1;

// Once any evaluation has failed, a target needs the evidence of working that 10 repeats in a row
// give. A point that fails half of the time ever reaches it with a probability below 1%.
constexpr double kTargetWorking = 4.65;
// A point is no longer pursued once the odds are 10 to 1 that it fails half of the time.
constexpr double kHopelessWorking = -2.3;

// Under random failures, a point ranks with the measured ones if so many more of its repeats have
// worked than failed. A stricter rule would leave the best to luck where every point fails at
// times.
constexpr int kLeastLeadOverFailures = 3;

// Equal values say nothing about the noise, and a count or a rounded value can repeat by chance.
// So more of them are needed, above all if another point has shown that there is noise.
constexpr int kEqualRepeatsWithoutNoise = 5;
constexpr int kEqualRepeatsUnderNoise = 12;

constexpr size_t kKeptDifferences = 15;

// A point with so many values has been repeated on purpose.
constexpr int kMeasuredValues = 3;

Incumbent::Best BestOf(const PooledResults& pool) {
  return {pool.id, pool.mean, pool.StandardError(), pool.results, pool.feasible_results};
}

}  // namespace

void Incumbent::Observe(int64_t id, const Point& point, const Outcome& outcome) {
  if (!noisy_) {
    if (!outcome.feasible()) return;
    const PooledResults result{
        .id = id, .results = 1, .values = 1, .feasible_results = 1, .mean = outcome.value};
    if (!ranking_.empty() && ranking_.begin()->first <= RankOf(result)) return;
    pools_[0] = result;
    return RebuildRanking();
  }
  const uint64_t hash = StableHash(point);
  PooledResults& pool = pools_[hash];
  NoteVariation(pool, outcome);
  ranking_.erase(RankOf(pool));
  if (outcome.feasible() && pool.feasible_results == 0) ++points_seen_;
  if (outcome.feasible() && pool.values > 0) {
    const double least = std::min(outcome.value, pool.mean);
    least_repeated_draw_ = std::min(least, least_repeated_draw_.value_or(least));
  }
  pool.Add(id, outcome);
  const bool failures_varied = failures_vary_;
  NoteFailures(pool);
  if (failures_vary_ != failures_varied) RebuildRanking();
  if (pool.values > 0) ranking_[RankOf(pool)] = pool;
  JudgeForTarget(hash, pool);
  if (pools_.size() > kMaxPooledPoints) ForgetWorseHalf();
}

// `pool` does not include the outcome yet.
void Incumbent::NoteVariation(const PooledResults& pool, const Outcome& outcome) {
  if (outcome.failed) return;
  const bool was_uncertain = constraints_are_uncertain();
  any_infeasible_ |= !outcome.feasible();
  if (pool.values > 0) {
    values_vary_ |= outcome.value != pool.first_value;
    constraints_vary_ |= HashOfConstraints(outcome) != pool.first_constraints;
  }
  if (pool.values > 0 && target_ && pool.first_value <= *target_) {
    half_differences_.push_back(std::abs(outcome.value / 2 - pool.mean / 2));
    if (half_differences_.size() > kKeptDifferences) half_differences_.pop_front();
  }
  if (constraints_are_uncertain() != was_uncertain) RebuildRanking();
}

void Incumbent::NoteFailures(const PooledResults& pool) {
  any_failed_ |= pool.failures() > 0;
  failures_vary_ |= pool.failures() > 0 && pool.values > 0;
}

std::optional<Incumbent::Best> Incumbent::best() const {
  if (confirmed_) return BestOf(pools_.at(*confirmed_));
  if (ranking_.empty() || !ranking_.begin()->second.feasible()) return std::nullopt;
  return BestOf(FirstOf(ranking_)->second);
}

std::vector<Incumbent::Best> Incumbent::Leaders(size_t count) const {
  std::vector<Best> leaders;
  Ranking rest = ranking_;
  while (leaders.size() < count && !rest.empty()) {
    const auto next =
        leaders.empty() && confirmed_ ? rest.find(RankOf(pools_.at(*confirmed_))) : FirstOf(rest);
    leaders.push_back(BestOf(next->second));
    rest.erase(next);
  }
  return leaders;
}

const PooledResults* Incumbent::Find(uint64_t hash) const {
  const auto entry = pools_.find(hash);
  return entry == pools_.end() ? nullptr : &entry->second;
}

Incumbent::Feasibility Incumbent::FeasibilityOf(const PooledResults& pool) const {
  if (!pool.feasible()) return Feasibility::kUnlikely;
  if (failures_vary_ && pool.repeats() - pool.failures() < kLeastLeadOverFailures) {
    return Feasibility::kPossible;
  }
  if (!constraints_are_uncertain()) return Feasibility::kProved;
  const double evidence = pool.MostlyKeepsConstraints() ? pool.EvidenceOfReliability() : 0;
  if (evidence >= kProvedReliability) return Feasibility::kProved;
  if (evidence >= kLikelyReliability) return Feasibility::kLikely;
  return evidence >= kPlausibleReliability ? Feasibility::kPlausible : Feasibility::kPossible;
}

Incumbent::Rank Incumbent::RankOf(const PooledResults& pool) const {
  return {FeasibilityOf(pool), pool.values, pool.mean, pool.id};
}

// Among points with equally many values the least mean wins, so only those leaders compete. The
// ranking is not empty.
Incumbent::Ranking::const_iterator Incumbent::FirstOf(const Ranking& ranking) const {
  const Feasibility first_class = std::get<Feasibility>(ranking.begin()->first);
  const auto leader_after = [&](const PooledResults& pool) {
    return ranking.lower_bound({first_class, int64_t{pool.values} + 1,
                                -std::numeric_limits<double>::infinity(), INT64_MIN});
  };
  auto holder = ranking.begin();
  for (auto challenger = leader_after(holder->second);
       challenger != ranking.end() && std::get<Feasibility>(challenger->first) == first_class;
       challenger = leader_after(challenger->second)) {
    if (Displaces(challenger->second, holder->second)) holder = challenger;
  }
  return holder;
}

// The challenger has more values. The noise is estimated from it alone, since noise far from the
// optimum is often much larger, and is discounted while its values are few.
bool Incumbent::Displaces(const PooledResults& challenger, const PooledResults& holder) const {
  if (holder.values == 1 && challenger.values >= kMeasuredValues &&
      holder.mean > least_repeated_draw_) {
    return true;
  }
  const auto n = static_cast<double>(challenger.values);
  const double half_noise = challenger.half_deviation * ((n - 1) / (n + 1));
  const double half_holder_noise = std::max(half_noise, holder.half_deviation);
  // The luckiest of m draws is about sqrt(2 ln m) deviations off.
  const double deviations = 1 + std::sqrt(2 * std::log(std::max<int64_t>(points_seen_, 1)));
  const double half_allowance =
      deviations * (half_holder_noise / std::sqrt(holder.values) - half_noise / std::sqrt(n));
  const double half_excess = challenger.mean / 2 - holder.mean / 2;
  return std::tie(half_excess, challenger.id) < std::tie(half_allowance, holder.id);
}

void Incumbent::SetTarget(std::optional<double> target) {
  target_ = target;
  confirmed_.reset();
  for (const auto& [hash, pool] : pools_) JudgeForTarget(hash, pool);
}

bool Incumbent::MayMeetTarget(const PooledResults& pool) const {
  if (!target_ || !pool.feasible() || pool.BreaksConstraints() || pool.mean > *target_) {
    return false;
  }
  if (pool.EvidenceOfWorking() < kHopelessWorking) return false;
  return pool.repeats() < 2 || pool.EvidenceBelow(*target_) >= 0;
}

// Among hundreds of lucky points, one will have a few repeats that happen to lie close together.
// The noise that the others have shown keeps it from passing. The median is about 0.8 standard
// deviations, and ignores outliers.
double Incumbent::HalfNoiseNearTarget() const {
  if (half_differences_.empty()) return 0;
  std::vector<double> sorted(half_differences_.begin(), half_differences_.end());
  std::ranges::sort(sorted);
  return sorted[(sorted.size() - 1) / 2];
}

bool Incumbent::ConfirmsTarget(const PooledResults& pool) const {
  const int equal_repeats = values_vary_ ? kEqualRepeatsUnderNoise : kEqualRepeatsWithoutNoise;
  const int least_repeats = pool.half_deviation == 0 ? equal_repeats : kLeastTargetRepeats;
  return pool.repeats() >= least_repeats && MayMeetTarget(pool) &&
         pool.EvidenceBelow(*target_, HalfNoiseNearTarget()) >= kTargetEvidence &&
         (!any_failed_ || pool.EvidenceOfWorking() >= kTargetWorking) &&
         (!constraints_vary_ || pool.EvidenceOfReliability() >= kTargetReliability);
}

// Of the points that confirm the target, the one with the least mean is kept.
void Incumbent::JudgeForTarget(uint64_t hash, const PooledResults& pool) {
  if (confirmed_ == hash) {
    if (!pool.feasible() || pool.mean > target_) confirmed_.reset();
    return;
  }
  if (!ConfirmsTarget(pool)) return;
  const PooledResults* holder = confirmed_ ? Find(*confirmed_) : nullptr;
  if (holder == nullptr || std::tie(pool.mean, pool.id) < std::tie(holder->mean, holder->id)) {
    confirmed_ = hash;
  }
}

void Incumbent::ForgetWorseHalf() {
  using Promise = std::tuple<Feasibility, double, int64_t, uint64_t>;
  const auto promise = [this](const auto& entry) {
    const auto& [hash, pool] = entry;
    return Promise(FeasibilityOf(pool), pool.mean, pool.id, hash);
  };
  std::vector<Promise> means;
  means.reserve(pools_.size());
  for (const auto& entry : pools_) means.push_back(promise(entry));
  const auto median = means.begin() + std::ssize(means) / 2;
  std::nth_element(means.begin(), median, means.end());
  const std::optional<Best> kept = best();
  absl::erase_if(pools_, [&](const auto& entry) {
    return !(kept && entry.second.id == kept->id) && promise(entry) > *median;
  });
  RebuildRanking();
}

void Incumbent::RebuildRanking() {
  any_failed_ = failures_vary_ = false;
  for (const auto& [hash, pool] : pools_) NoteFailures(pool);
  ranking_.clear();
  for (const auto& [hash, pool] : pools_) {
    if (pool.values > 0) ranking_[RankOf(pool)] = pool;
  }
}

void Incumbent::Transfer(Archive& archive) {
  archive(points_seen_, least_repeated_draw_, pools_, values_vary_, constraints_vary_,
          any_infeasible_, target_, half_differences_, confirmed_);
  if (!archive.restoring()) return;
  if (confirmed_ && !pools_.contains(*confirmed_)) archive.Reject();
  RebuildRanking();
}

}  // namespace natgrad
