#include "core/wrappers/repeats/repeat_chooser.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "core/pareto/front_summary.h"
#include "core/pareto/hypervolume.h"
#include "core/support/archive.h"
#include "core/support/stable_hash.h"

namespace natgrad {
namespace {

// Memory limits. The points that are kept take about 8 MB, or more if that is too few points.
constexpr size_t kMaxKeptNumbers = 1'000'000;
constexpr size_t kLeastKeptPoints = 16;

// A round repeats one in this many members, so the time of planning it is spread over as many
// repeats as the front is large.
constexpr size_t kMembersPerRoundRepeat = 8;
// A limit on time. In a larger front no member adds much, and volumes are not compared.
constexpr size_t kMaxWeighedMembers = 128;

// The hypervolume that would be lost without each member. All zero for a large front.
std::vector<double> Contributions(const PooledFront& front) {
  std::vector<double> contributions(front.set().entries().size());
  if (contributions.size() > kMaxWeighedMembers) return contributions;
  std::vector<Values> vectors;
  vectors.reserve(contributions.size());
  for (const auto& entry : front.set().entries()) vectors.push_back(front.Unpadded(entry.values));
  const Values reference = ReferencePoint(vectors, front.thresholds());
  for (size_t i = 0; i < vectors.size(); ++i) {
    std::swap(vectors[0], vectors[i]);  // This leaves the later ones in their places.
    contributions[i] = HypervolumeGain(std::span(vectors).subspan(1), vectors[0], reference);
  }
  return contributions;
}

}  // namespace

RepeatChooser::RepeatChooser(const Problem& problem)
    : max_points_(std::clamp(kMaxKeptNumbers / std::max<size_t>(problem.space.dimension(), 1),
                             kLeastKeptPoints, PooledFront::kMaxReservePoints)),
      front_(problem.thresholds) {}

void RepeatChooser::Record(const Point& point, const Outcome& outcome, bool is_repeat) {
  // The ids only break ties. A counter serves, since imported results have no ticket.
  front_.Observe(front_.results() + 1, point, outcome);
  const uint64_t hash = StableHash(point);
  std::erase(undecided_, hash);
  const PooledResults* pool = front_.Find(hash);
  if (pool == nullptr || pool->feasible_results == 0) return;
  points_[hash] = {point, front_.results()};
  if (is_repeat && 2 * pool->feasible_results == pool->results) undecided_.push_back(hash);
  if (points_.size() > max_points_) ForgetHalfOfPoints();
}

int RepeatChooser::CountWanted(int at_most) const {
  int count = 0;
  for (const uint64_t hash : undecided_) count += RepeatsWantedAt(hash) > 0;
  for (const ParetoSet::Entry& entry : front_.set().entries()) {
    if (count >= at_most) break;
    count += RepeatsWantedAt(entry.tag);
  }
  return std::min(count, at_most);
}

Point RepeatChooser::Take(Ticket ticket) {
  const uint64_t hash = NextHash();
  flights_[ticket] = hash;
  ++flight_counts_[hash];
  return points_.at(hash).point;
}

bool RepeatChooser::EndFlight(Ticket ticket) {
  const auto flight = flights_.extract(ticket);
  if (!flight) return false;
  if (--flight_counts_[flight.mapped()] == 0) flight_counts_.erase(flight.mapped());
  return true;
}

int RepeatChooser::ResultsAt(uint64_t hash) const {
  const auto flights = flight_counts_.find(hash);
  return front_.Find(hash)->results + (flights == flight_counts_.end() ? 0 : flights->second);
}

int RepeatChooser::RepeatsWantedAt(uint64_t hash) const {
  if (!points_.contains(hash) || front_.Find(hash) == nullptr) return 0;
  return std::max(kEnoughResults - ResultsAt(hash), 0);
}

uint64_t RepeatChooser::NextHash() {
  while (!undecided_.empty()) {
    const uint64_t hash = undecided_.back();
    undecided_.pop_back();
    if (RepeatsWantedAt(hash) > 0) return hash;
  }
  while (true) {
    if (round_.empty()) PlanRound();
    const uint64_t hash = round_.back();
    round_.pop_back();
    if (front_.IsMember(hash) && RepeatsWantedAt(hash) > 0) return hash;
  }
}

// The hash breaks the last ties, which spreads the round over the whole front.
void RepeatChooser::PlanRound() {
  const std::vector<double> contributions = Contributions(front_);
  std::vector<std::tuple<bool, int, double, uint64_t>> ranking;
  auto contribution = contributions.begin();
  for (const ParetoSet::Entry& entry : front_.set().entries()) {
    const double volume = *contribution++;
    if (RepeatsWantedAt(entry.tag) == 0) continue;
    ranking.emplace_back(!front_.set().IsWithinThresholds(entry), ResultsAt(entry.tag), -volume,
                         entry.tag);
  }
  std::ranges::sort(ranking);
  // A member beyond the thresholds must wait until those within them have had all their repeats.
  std::erase_if(ranking, [first_is_beyond = std::get<bool>(ranking.front())](const auto& rank) {
    return std::get<bool>(rank) != first_is_beyond;
  });
  ranking.resize(std::min(ranking.size(), 1 + contributions.size() / kMembersPerRoundRepeat));
  for (auto rank = ranking.rbegin(); rank != ranking.rend(); ++rank) {
    round_.push_back(std::get<uint64_t>(*rank));
  }
}

// Members stay in preference to other points, and then recent points in preference to old ones.
void RepeatChooser::ForgetHalfOfPoints() {
  std::vector<std::tuple<bool, int64_t, uint64_t>> ranking;
  ranking.reserve(points_.size());
  for (const auto& [hash, kept] : points_) {
    ranking.emplace_back(front_.IsMember(hash), kept.latest_result, hash);
  }
  std::ranges::sort(ranking);
  for (size_t i = 0; i < ranking.size() / 2; ++i) points_.erase(std::get<uint64_t>(ranking[i]));
}

void RepeatChooser::Transfer(Archive& archive) {
  archive(front_, points_, undecided_, round_, flights_);
  if (!archive.restoring()) return;
  for (const auto& [hash, kept] : points_) {
    if (StableHash(kept.point) != hash) archive.Reject();
  }
  flight_counts_.clear();
  for (const auto& [ticket, hash] : flights_) ++flight_counts_[hash];
}

void RepeatChooser::KeptPoint::Transfer(Archive& archive) { archive(point, latest_result); }

}  // namespace natgrad
