#include "core/incumbent/incumbent.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/support/archive.h"
#include "core/support/stable_hash.h"

namespace natgrad {
namespace {

// The value of PooledResults::EvidenceBelow that confirms a target. It is high because a search
// tests many points, and each again after every repeat: Student's t must reach 15 with 3 repeats,
// 5.7 with 8, and 3.6 with very many. Tuned with bench/noisy_stops.py.
constexpr double kTargetEvidence = 13;

// Thresholds on PooledResults::EvidenceOfFeasibility. Each feasible repeat adds ln(0.9 / 0.5) =
// 0.588, so these are just reached by 10, 8, 4 and 2 feasible repeats in a row.
constexpr double kTargetFeasibilityEvidence = 5.8;
constexpr double kProvedEvidence = 4.7;
constexpr double kLikelyEvidence = 2.3;
constexpr double kPlausibleEvidence = 1.1;

// Once any evaluation has failed, a target also needs this much PooledResults::EvidenceOfSuccess,
// which 10 successful repeats in a row give. A point that fails half of the time ever reaches it
// with a probability of at most exp(-4.65), which is below 1%.
constexpr double kTargetSuccessEvidence = 4.65;
// -ln 10: a point is no longer pursued once the odds are 10 to 1 that it fails half of the time.
constexpr double kHopelessSuccessEvidence = -2.3;

// When evaluations fail at random, a point ranks in the upper classes only if its successful
// repeats outnumber its failures by this many. The value is a heuristic: where every point fails at
// times, a stricter rule would leave the incumbent to luck.
constexpr int kLeastLeadOverFailures = 3;

// The repeats that confirm a target when all of a point's values are equal. Such values give no
// estimate of the noise, and a count or a rounded value can repeat by chance. More are needed once
// another point has shown that there is noise. Both numbers are heuristics.
constexpr int kEqualRepeatsWithoutNoise = 5;
constexpr int kEqualRepeatsUnderNoise = 12;

// The number of recent repeats from which the noise near the target is estimated; a heuristic.
constexpr size_t kKeptDifferences = 15;

// A point with this many values counts as well measured: a first draw, and the two repeats that
// WithRepeats gives to the best draw.
constexpr int kMeasuredValues = 3;

Incumbent::Best BestOf(const PooledResults& pool) {
  return {pool.id, pool.mean, pool.StandardError(), pool.results, pool.feasible_results};
}

}  // namespace

void Incumbent::Observe(int64_t id, const Point& point, const Outcome& outcome) {
  if (outcome.stopped_early) return;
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
  UpdateConfirmation(hash, pool);
  if (pools_.size() > kMaxPooledPoints) ForgetWorseHalf();
}

// Records what a new outcome shows about the noise. `pool` must not include that outcome yet.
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
  return BestOf(FindBest(ranking_)->second);
}

std::vector<Incumbent::Best> Incumbent::Leaders(size_t count) const {
  std::vector<Best> leaders;
  Ranking rest = ranking_;
  while (leaders.size() < count && !rest.empty()) {
    const auto next =
        leaders.empty() && confirmed_ ? rest.find(RankOf(pools_.at(*confirmed_))) : FindBest(rest);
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
  const double evidence = pool.MostlyKeepsConstraints() ? pool.EvidenceOfFeasibility() : 0;
  if (evidence >= kProvedEvidence) return Feasibility::kProved;
  if (evidence >= kLikelyEvidence) return Feasibility::kLikely;
  return evidence >= kPlausibleEvidence ? Feasibility::kPlausible : Feasibility::kPossible;
}

Incumbent::Rank Incumbent::RankOf(const PooledResults& pool) const {
  return {FeasibilityOf(pool), pool.values, pool.mean, pool.id};
}

// Returns the best point of a ranking that is not empty. Among points with the same number of
// values the least mean wins, so only one point for each number of values has to be compared.
Incumbent::Ranking::const_iterator Incumbent::FindBest(const Ranking& ranking) const {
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

// Whether `challenger`, which has more values than `holder`, has the lower upper confidence bound,
// mean + deviations * noise / sqrt(values). The challenger's noise is estimated from its own
// values, since noise far from the optimum is often much larger, and is discounted while those
// values are few. The holder is taken to have at least that noise.
bool Incumbent::Displaces(const PooledResults& challenger, const PooledResults& holder) const {
  if (holder.values == 1 && challenger.values >= kMeasuredValues &&
      holder.mean > least_repeated_draw_) {
    return true;
  }
  const auto n = static_cast<double>(challenger.values);
  const double half_noise = challenger.half_deviation * ((n - 1) / (n + 1));
  const double half_holder_noise = std::max(half_noise, holder.half_deviation);
  // The luckiest of m normal draws is about sqrt(2 ln m) standard deviations below its mean. One
  // more is added as a margin.
  const double deviations = 1 + std::sqrt(2 * std::log(std::max<int64_t>(points_seen_, 1)));
  const double half_allowance =
      deviations * (half_holder_noise / std::sqrt(holder.values) - half_noise / std::sqrt(n));
  const double half_excess = challenger.mean / 2 - holder.mean / 2;
  return std::tie(half_excess, challenger.id) < std::tie(half_allowance, holder.id);
}

void Incumbent::SetTarget(std::optional<double> target) {
  target_ = target;
  confirmed_.reset();
  for (const auto& [hash, pool] : pools_) UpdateConfirmation(hash, pool);
}

bool Incumbent::MayMeetTarget(const PooledResults& pool) const {
  if (!target_ || !pool.feasible() || pool.BreaksConstraints() || pool.mean > *target_) {
    return false;
  }
  if (pool.EvidenceOfSuccess() < kHopelessSuccessEvidence) return false;
  return pool.repeats() < 2 || pool.EvidenceBelow(*target_) >= 0;
}

// A floor on the noise for the test of the target. Among hundreds of lucky points, one will have a
// few repeats that lie close together by chance, and would pass on its own estimate. The median
// difference is about 0.8 standard deviations, and is not moved by outliers.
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
         (!any_failed_ || pool.EvidenceOfSuccess() >= kTargetSuccessEvidence) &&
         (!constraints_vary_ || pool.EvidenceOfFeasibility() >= kTargetFeasibilityEvidence);
}

// Updates `confirmed_` after a change to one pool. Of the points that confirm the target, the one
// with the least mean is kept.
void Incumbent::UpdateConfirmation(uint64_t hash, const PooledResults& pool) {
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
  using SortKey = std::tuple<Feasibility, double, int64_t, uint64_t>;
  const auto sort_key = [this](const auto& entry) {
    const auto& [hash, pool] = entry;
    return SortKey(FeasibilityOf(pool), pool.mean, pool.id, hash);
  };
  std::vector<SortKey> means;
  means.reserve(pools_.size());
  for (const auto& entry : pools_) means.push_back(sort_key(entry));
  const auto median = means.begin() + std::ssize(means) / 2;
  std::nth_element(means.begin(), median, means.end());
  const std::optional<Best> kept = best();
  absl::erase_if(pools_, [&](const auto& entry) {
    return !(kept && entry.second.id == kept->id) && sort_key(entry) > *median;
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
