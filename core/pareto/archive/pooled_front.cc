#include "core/pareto/archive/pooled_front.h"

#include <algorithm>
#include <tuple>

#include "core/incumbent/running_mean.h"
#include "core/support/archive.h"
#include "core/support/stable_hash.h"

namespace natgrad {
namespace {

// A point's distance from the front is the number of points that dominate it, in a sample of this
// size. The sample only has to tell the better half from the worse.
constexpr size_t kDominanceSample = 64;

}  // namespace

bool PooledFront::Observe(int64_t id, const Point& point, const Outcome& outcome) {
  ++results_;
  const uint64_t hash = StableHash(point);
  std::optional<PaddedValues> former;
  if (auto member = members_.extract(hash)) {
    former = member.mapped().means;
    set_.Remove(EntryOf(hash, member.mapped()));
    reserve_.insert(std::move(member));
  }
  Pool& stored = reserve_.try_emplace(hash, Pool{.arrival = results_}).first->second;
  stored.Add(id, outcome);
  const Pool pool = stored;  // Promoting moves the stored one.
  const bool is_gain = pool.results.feasible() && Promote(hash);
  if (former) PromoteCoveredBy(*former, pool);
  while (reserve_.size() > kMaxReservePoints) ForgetWorseHalf();
  return is_gain && !former;
}

// Offers a feasible point of the reserve to the front. Returns whether that is a gain.
bool PooledFront::Promote(uint64_t hash) {
  const ParetoSet::Change change = set_.Offer(EntryOf(hash, reserve_.at(hash)));
  if (change.entered) members_.insert(reserve_.extract(hash));
  for (const ParetoSet::Entry& entry : change.displaced) {
    reserve_.insert(members_.extract(entry.tag));
  }
  return change.is_gain;
}

// After a member's means have moved from `former`, offers the points that may now be undominated.
// The front that results does not depend on their order.
void PooledFront::PromoteCoveredBy(const PaddedValues& former, const Pool& successor) {
  std::vector<uint64_t> uncovered;
  for (const auto& [hash, pool] : reserve_) {
    if (Covers(former, pool.means) && pool.results.feasible() &&
        !(successor.results.feasible() && Dominates(successor.means, pool.means))) {
      uncovered.push_back(hash);
    }
  }
  for (const uint64_t hash : uncovered) Promote(hash);
}

void PooledFront::ForgetWorseHalf() {
  // The order of the hashes is as good as random, and unlike that of the table it is repeatable.
  std::vector<uint64_t> hashes;
  hashes.reserve(reserve_.size());
  for (const auto& [hash, pool] : reserve_) hashes.push_back(hash);
  std::ranges::sort(hashes);
  std::vector<PaddedValues> sample;
  for (size_t i = 0; i < hashes.size() && sample.size() < kDominanceSample; ++i) {
    const Pool& pool = reserve_.at(hashes[i]);
    if (pool.results.feasible()) sample.push_back(pool.means);
  }

  // Among equals, a point with more results stays, and then the later one.
  std::vector<std::tuple<bool, int64_t, int, int64_t, uint64_t>> ranking;
  ranking.reserve(hashes.size());
  for (const uint64_t hash : hashes) {
    const Pool& pool = reserve_.at(hash);
    const int64_t dominators = std::ranges::count_if(
        sample, [&](const PaddedValues& other) { return Dominates(other, pool.means); });
    ranking.emplace_back(!pool.results.feasible(), dominators, -pool.results.results, -pool.arrival,
                         hash);
  }
  std::ranges::sort(ranking);
  for (size_t i = ranking.size() / 2; i < ranking.size(); ++i) {
    const Pool pool = reserve_.extract(std::get<uint64_t>(ranking[i])).mapped();
    if (pool.results.feasible()) former_members_.Add(pool.means, pool.arrival, results_);
  }
}

const PooledResults* PooledFront::Find(uint64_t hash) const {
  for (const Pools* pools : {&members_, &reserve_}) {
    if (const auto entry = pools->find(hash); entry != pools->end()) return &entry->second.results;
  }
  return nullptr;
}

FrontMember PooledFront::MemberOf(const ParetoSet::Entry& entry) const {
  const Pool& pool = members_.at(entry.tag);
  FrontMember member{.id = entry.id,
                     .values = Unpadded(pool.means),
                     .results = pool.results.results,
                     .feasible_results = pool.results.feasible_results,
                     .arrival = pool.arrival};
  if (pool.results.values < 2) return member;
  for (const double half_deviation : Unpadded(pool.half_deviations)) {
    member.standard_errors.push_back(StandardErrorOfMean(pool.results.values, half_deviation));
  }
  return member;
}

// Every point counts with today's means from its first result on, so the growth does not show the
// rise and fall of lucky draws.
std::vector<FormerMember> PooledFront::CopyFormerMembers() const {
  std::vector<FormerMember> members = former_members_.Copy(thresholds_.size());
  for (const auto& [hash, pool] : reserve_) {
    if (pool.results.feasible()) members.push_back({Unpadded(pool.means), pool.arrival});
  }
  return members;
}

void PooledFront::Transfer(Archive& archive) {
  archive(results_, members_, reserve_, former_members_);
  if (!archive.restoring()) return;
  if (results_ < 0) return archive.Reject();
  std::vector<ParetoSet::Entry> entries;
  entries.reserve(members_.size());
  for (const auto& [hash, pool] : members_) {
    if (reserve_.contains(hash) || !AllFinite(pool.means)) return archive.Reject();
    entries.push_back(EntryOf(hash, pool));
  }
  set_.Assign(std::move(entries));
}

void PooledFront::Pool::Add(int64_t id, const Outcome& outcome) {
  results.Add(id, outcome);
  if (outcome.failed) return;
  const PaddedValues values = Padded(outcome.Values());
  for (size_t i = 0; i < values.size(); ++i) {
    AddToRunningMean(values[i], results.values, means[i], half_deviations[i]);
  }
}

void PooledFront::Pool::Transfer(Archive& archive) {
  archive(means, half_deviations, results, arrival);
  const bool counts_fit = 0 <= results.feasible_results &&
                          results.feasible_results <= results.values &&
                          results.values <= results.results;
  if (!counts_fit || !AllFinite(means) || arrival < 1) archive.Reject();
}

}  // namespace natgrad
