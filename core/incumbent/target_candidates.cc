#include "core/incumbent/target_candidates.h"

#include <algorithm>
#include <functional>

#include "core/support/stable_hash.h"

namespace natgrad {
namespace {

// These constants are heuristics. They trade how soon a true target is confirmed against the share
// of the budget spent on lucky draws, which bench/noisy_stops.py measures.

constexpr size_t kCandidatesPerStage = 3;
// A point that needs more repeats than this is too close to the target to decide, and is dropped.
constexpr int kMaxTargetRepeats = 200;

// Each stage's greatest allowance, in repeats, and what one trial of the search adds to it. A full
// allowance for pursuit confirms a point that is about one standard deviation better than the
// target.
constexpr double kScreeningAllowance = 12;
constexpr double kScreeningRefill = 0.2;
constexpr double kPursuitAllowance = 16;
constexpr double kPursuitRefill = 0.5;

}  // namespace

TargetCandidates::TargetCandidates()
    : screening_{.allowance = kScreeningAllowance}, pursuit_{.allowance = kPursuitAllowance} {}

void TargetCandidates::Consider(const Point& point, const Incumbent& incumbent) {
  const uint64_t hash = StableHash(point);
  for (Stage* stage : {&screening_, &pursuit_}) {
    std::erase_if(stage->candidates, [&](const Candidate& other) {
      const PooledResults* pool = incumbent.Find(other.hash);
      return other.hash == hash || pool == nullptr || !incumbent.MayMeetTarget(*pool);
    });
  }
  const PooledResults* pool = incumbent.Find(hash);
  if (pool == nullptr || !incumbent.MayMeetTarget(*pool) || pool->results > kMaxTargetRepeats) {
    return;
  }
  const bool screened = pool->repeats() >= Incumbent::kLeastTargetRepeats;
  const double priority = screened ? pool->EvidenceBelow(*incumbent.target()) : -pool->mean;
  std::vector<Candidate>& candidates = (screened ? pursuit_ : screening_).candidates;
  candidates.insert(
      std::ranges::upper_bound(candidates, priority, std::greater(), &Candidate::priority),
      {point, hash, priority});
  if (candidates.size() > kCandidatesPerStage) candidates.pop_back();
}

void TargetCandidates::NoteSearchTrial() {
  screening_.allowance = std::min(screening_.allowance + kScreeningRefill, kScreeningAllowance);
  pursuit_.allowance = std::min(pursuit_.allowance + kPursuitRefill, kPursuitAllowance);
}

// The further repeats of `candidate` to hand out now. Even with many workers, its repeats at most
// double before their results are judged.
int TargetCandidates::RepeatsWanted(const Candidate& candidate, const Incumbent& incumbent) const {
  const PooledResults* pool = incumbent.Find(candidate.hash);
  if (pool == nullptr) return 0;
  const int repeats = pool->repeats();
  const int together =
      repeats < Incumbent::kLeastTargetRepeats ? Incumbent::kLeastTargetRepeats - repeats : repeats;
  const int in_flight = std::ranges::count_if(
      flights_, [&](const auto& flight) { return flight.second == candidate.hash; });
  return std::max(together - in_flight, 0);
}

int TargetCandidates::CountDue(const Incumbent& incumbent, bool search_has_ended) const {
  int due = 0;
  for (const Stage* stage : {&pursuit_, &screening_}) {
    int wanted = 0;
    for (const Candidate& each : stage->candidates) wanted += RepeatsWanted(each, incumbent);
    due += search_has_ended ? wanted : std::min<int>(wanted, stage->allowance);
  }
  return due;
}

std::optional<Point> TargetCandidates::Take(Ticket ticket, const Incumbent& incumbent,
                                            bool search_has_ended) {
  for (Stage* stage : {&pursuit_, &screening_}) {
    if (stage->allowance < 1 && !search_has_ended) continue;
    for (const Candidate& candidate : stage->candidates) {
      if (RepeatsWanted(candidate, incumbent) == 0) continue;
      stage->allowance = std::max(stage->allowance - 1, 0.0);
      flights_[ticket] = candidate.hash;
      return candidate.point;
    }
  }
  return std::nullopt;
}

}  // namespace natgrad
