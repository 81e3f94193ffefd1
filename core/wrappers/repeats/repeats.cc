#include "core/wrappers/repeats/repeats.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "core/incumbent/best_draws.h"
#include "core/incumbent/constraint_noise.h"
#include "core/incumbent/incumbent.h"
#include "core/incumbent/target_candidates.h"
#include "core/support/archive.h"
#include "core/support/stable_hash.h"
#include "core/wrappers/forwarding.h"
#include "core/wrappers/repeats/front_repeats.h"

namespace natgrad {
namespace {

// These constants are heuristics. They trade evaluations spent on the search against confidence in
// the point that it recommends, which bench/bbob_noisy.py and bench/noisy_stops.py measure.

// The first round comes after this many results of the search.
constexpr int64_t kFirstRound = 64;
// With constraints, the leader is also repeated after this many results, to learn whether they are
// noisy.
constexpr int64_t kConstraintRound = 10;
constexpr int kConstraintRoundRepeats = 3;

// The repeats of the leader in a round, and the fewest that are worth spending on the center.
constexpr int kLeaderRepeats = 2;
constexpr int kLeastCenterRepeats = 4;
// After N results, the center gets this multiple of sqrt(N) repeats: in an ordinary round, and in
// the last.
constexpr double kCenterRepeatsFactor = 0.3;
constexpr double kLastCenterRepeatsFactor = 0.8;
// The distribution is described each time the results have grown by one part in this many.
constexpr int64_t kDescribeIntervalDivisor = 32;
// The last round takes at most one part in kLastRoundDivisor of the budget. A budget too small to
// repeat the leader within that part has no last round.
constexpr int64_t kLastRoundDivisor = 4;
constexpr int64_t kLeastBudgetForRepeats = kLastRoundDivisor * kLeaderRepeats;

// The clearance (best_draws.h) that a draw needs to be the leader. It rises with each infeasible
// result of a round and falls with each feasible one, and so is steady when 1 in 20 is infeasible.
// The search's margin is one standard deviation less, since its best draws are those that noise has
// pushed towards the limit.
constexpr double kLeastClearance = 2;
constexpr double kClearanceRise = 0.5;
constexpr double kClearanceFall = kClearanceRise / 19;

class Repeats final : public ForwardingOptimizer {
 public:
  Repeats(std::unique_ptr<Optimizer> inner, const Problem& problem)
      : ForwardingOptimizer(std::move(inner)),
        continuous_(!problem.space.discrete()),
        limit_restarts_(continuous_ && !problem.options.contains("restarts")) {}

  std::optional<Point> Propose(Ticket ticket) override {
    std::optional<Point> point = candidates_.Take(ticket, incumbent_, SearchHasEnded());
    if (!point && LastRoundIsDue()) BeginLastRound();
    if (!point && !queue_.empty()) point = TakeFromRound(ticket);
    if (point) {
      ++repeats_;
      if (queue_.empty() && !last_round_has_begun_) PassOnBudget();
    } else {
      if (!OutOfRestarts()) point = inner().Propose(ticket);
      if (!point) return std::nullopt;
      candidates_.NoteSearchTrial();
    }
    ++proposals_;
    return point;
  }

  // Prepares only the proposals that will reach the inner optimizer: repeats go out first, and the
  // last round takes the end of the budget.
  Preparation Prepare(int count) const override {
    if (SearchHasEnded() || LastRoundIsDue()) return nullptr;
    if (budget_ && !best_draws_.empty() && !last_round_has_begun_) {
      count = std::min<int64_t>(count, *budget_ - proposals_ - LastRoundSize());
    }
    count -= RepeatsDue(/*search_has_ended=*/false);
    return count > 0 ? inner().Prepare(count) : nullptr;
  }

  void Observe(Ticket ticket, const Point& point, const Outcome& outcome) override {
    const bool of_round = round_flights_.erase(ticket) > 0;
    const bool is_repeat = of_round || candidates_.EndFlight(ticket);
    RecordResult(point, outcome, is_repeat);
    if (of_round) ObserveRoundResult(point, outcome);
    if (is_repeat) return;
    inner().Observe(ticket, point, Tightened(outcome));
    NoteSearchResult(point, outcome);
  }

  void Import(const Point& point, const Outcome& outcome) override {
    RecordResult(point, outcome, /*is_repeat=*/false);
    inner().Import(point, Tightened(outcome));
    NoteSearchResult(point, outcome);
  }

  void Withdraw(Ticket ticket) override {
    if (round_flights_.erase(ticket) == 0 && !candidates_.EndFlight(ticket)) {
      inner().Withdraw(ticket);
    }
  }

  void SetBudget(std::optional<int64_t> budget) override {
    const bool lowered = budget && budget_ && *budget < *budget_;
    if (budget != budget_ && !lowered) last_round_has_begun_ = false;
    budget_ = budget;
    PassOnBudget();
  }

  void SetTarget(std::optional<double> target) override {
    incumbent_.SetTarget(target);
    if (center_) candidates_.Consider(*center_, incumbent_);
    if (!best_draws_.empty()) candidates_.Consider(Leader(), incumbent_);
  }

  int GenerationSize() const override {
    const bool ended = SearchHasEnded();
    return std::max((ended ? 0 : inner().GenerationSize()) + RepeatsDue(ended), 1);
  }

  std::optional<Convergence> Converged() const override {
    if (!queue_.empty() || !round_flights_.empty() || candidates_.has_flights() ||
        candidates_.CountDue(incumbent_, /*search_has_ended=*/true) > 0) {
      return std::nullopt;
    }
    if (!OutOfRestarts()) return inner().Converged();
    return Convergence{.message = absl::StrCat(kMaxNoisyRuns, " runs have ended")};
  }

  void Transfer(Archive& archive) override {
    archive(incumbent_, candidates_, constraint_noise_, best_draws_, clearance_, queue_,
            round_flights_, budget_, proposals_, repeats_, observed_, results_, next_check_,
            next_round_, constraints_are_measured_, last_round_has_begun_, center_, restarts_,
            inner());
    if (!(clearance_ >= 0 && clearance_ <= BestDraws::kMaxClearance)) archive.Reject();
  }

 private:
  // A point, and how many more times the current round hands it out.
  struct Repeat {
    void Transfer(Archive& archive) { archive(point, count); }

    Point point;
    int count = 0;
  };

  bool OutOfRestarts() const { return limit_restarts_ && !budget_ && restarts_ >= kMaxNoisyRuns; }
  bool SearchHasEnded() const { return OutOfRestarts() || inner().Converged(); }

  int RepeatsDue(bool search_has_ended) const {
    int count = candidates_.CountDue(incumbent_, search_has_ended);
    for (const Repeat& repeat : queue_) count += repeat.count;
    return count;
  }

  const Point& Leader() const { return best_draws_.Leader(static_cast<int>(clearance_)); }

  int LeaderRepeats() const {
    return incumbent_.feasibility_is_uncertain() ? Incumbent::kReliabilityRepeats : kLeaderRepeats;
  }

  // The center needs at least two more than the leader: one because it has no first draw yet, and
  // one to spare.
  int CenterRepeats(int64_t results, bool last) const {
    return std::max<int>(
        LeaderRepeats() + 2,
        (last ? kLastCenterRepeatsFactor : kCenterRepeatsFactor) * std::sqrt(results));
  }

  int LastRoundSize() const {
    if (!budget_ || *budget_ < kLeastBudgetForRepeats) return 0;
    return std::min<int64_t>(CenterRepeats(*budget_, /*last=*/true) + LeaderRepeats(),
                             *budget_ / kLastRoundDivisor);
  }

  // Whether the last round is due, because the rest of the budget just suffices for it.
  bool LastRoundIsDue() const {
    return budget_ && !best_draws_.empty() && !last_round_has_begun_ && proposals_ < *budget_ &&
           *budget_ - proposals_ <= LastRoundSize();
  }

  // The further repeats that the leader should get. None if it has proved to violate the
  // constraints.
  int LeaderRepeatsDue() const {
    const PooledResults* pool = incumbent_.Find(StableHash(Leader()));
    if (pool == nullptr || pool->BreaksConstraints()) return 0;
    return std::max(LeaderRepeats() + 1 - pool->results, 0);
  }

  // Spends the rest of the budget on repeats. If too little would be left for the center, the
  // leader gets all of it.
  void BeginLastRound() {
    last_round_has_begun_ = true;
    queue_.clear();
    const int left = *budget_ - proposals_;
    const int for_center = left - LeaderRepeatsDue();
    const std::optional<Point> center = inner().Describe().center;
    if (center && for_center >= kLeastCenterRepeats) return BeginRound(center, for_center);
    queue_.push_back({Leader(), left});
  }

  void BeginRound(const std::optional<Point>& center, int center_repeats) {
    next_round_ = std::max(kFirstRound, 2 * results_);
    // The previous round is still queued if imports arrive faster than points are asked for.
    if (!queue_.empty()) return;
    if (center) queue_.push_back({*center, center_repeats});
    EnqueueLeader();
  }

  void EnqueueLeader() {
    if (const int count = LeaderRepeatsDue(); count > 0) queue_.push_back({Leader(), count});
  }

  Point TakeFromRound(Ticket ticket) {
    Point point = queue_.back().point;
    if (--queue_.back().count == 0) queue_.pop_back();
    round_flights_.insert(ticket);
    return point;
  }

  // Adapts the clearance. A point that has proved to violate the constraints loses its remaining
  // repeats to a leader that lies further inside.
  void ObserveRoundResult(const Point& point, const Outcome& outcome) {
    if (outcome.failed || outcome.stopped_early || !incumbent_.feasibility_is_uncertain()) return;
    clearance_ =
        std::clamp<double>(clearance_ + (outcome.feasible() ? -kClearanceFall : kClearanceRise),
                           kLeastClearance, BestDraws::kMaxClearance);
    const PooledResults* pool = incumbent_.Find(StableHash(point));
    if (outcome.feasible() || pool == nullptr || !pool->BreaksConstraints()) return;
    std::erase_if(queue_, [&](const Repeat& repeat) { return repeat.point == point; });
    if (std::ranges::find(queue_, Leader(), &Repeat::point) == queue_.end()) EnqueueLeader();
  }

  void RecordResult(const Point& point, const Outcome& outcome, bool is_repeat) {
    if (outcome.stopped_early) return;
    // The ids only break ties. A counter serves, since imported results have no ticket.
    incumbent_.Observe(++observed_, point, outcome);
    constraint_noise_.Observe(StableHash(point), outcome, is_repeat);
    if (incumbent_.target()) candidates_.Consider(point, incumbent_);
  }

  Outcome Tightened(const Outcome& outcome) const {
    return constraint_noise_.Tightened(outcome, clearance_ - 1);
  }

  // Starts a round if one is due. Call it after the inner optimizer has been given the result.
  void NoteSearchResult(const Point& point, const Outcome& outcome) {
    if (outcome.feasible() && !outcome.stopped_early) {
      best_draws_.Add(point, outcome.value, constraint_noise_.Clearance(outcome));
    }
    ++results_;
    // No round is needed while nothing is feasible, or once the last round has begun.
    if (best_draws_.empty() || last_round_has_begun_) return;
    const std::optional<Convergence> convergence = inner().Converged();
    if (convergence && convergence->reason == Convergence::Reason::kConverged) {
      last_round_has_begun_ = true;
      center_ = inner().Describe().center;
      BeginRound(center_, CenterRepeats(results_, /*last=*/true));
    } else if (results_ >= next_check_) {
      CheckDistribution();
    } else if (results_ >= kConstraintRound && !outcome.constraints.empty() &&
               !std::exchange(constraints_are_measured_, true)) {
      queue_.push_back({Leader(), kConstraintRoundRepeats});
    }
  }

  // Reads the inner optimizer's center and number of restarts, and starts a round if one is due.
  // Describe is too slow to call for every result, so this is done at growing intervals.
  void CheckDistribution() {
    Distribution distribution = inner().Describe();
    next_check_ = results_ + 1 + results_ / kDescribeIntervalDivisor;
    // After a restart, the ended run's center gets a round. A discrete search restarts too often
    // for that.
    const bool restarted = std::exchange(restarts_, distribution.restarts) != distribution.restarts;
    if (restarted && center_ && continuous_) {
      BeginRound(center_, CenterRepeats(results_, /*last=*/OutOfRestarts()));
    } else if (results_ >= next_round_) {
      BeginRound(distribution.center, CenterRepeats(results_, /*last=*/false));
    }
    center_ = std::move(distribution.center);
  }

  void PassOnBudget() {
    if (!budget_) return inner().SetBudget(std::nullopt);
    inner().SetBudget(std::max<int64_t>(*budget_ - repeats_ - LastRoundSize(), 1));
  }

  const bool continuous_;  // Whether any variable is continuous.
  const bool limit_restarts_;

  Incumbent incumbent_{/*noisy=*/true};
  TargetCandidates candidates_;
  ConstraintNoise constraint_noise_;
  BestDraws best_draws_;
  double clearance_ = kLeastClearance;

  // What remains of the current round. The last element is handed out first.
  std::vector<Repeat> queue_;
  absl::flat_hash_set<Ticket> round_flights_;

  std::optional<int64_t> budget_;
  int64_t proposals_ = 0;
  int64_t repeats_ = 0;
  int64_t observed_ = 0;
  // The results given to the inner optimizer, and the counts at which the next two events are due.
  int64_t results_ = 0;
  int64_t next_check_ = kFirstRound;
  int64_t next_round_ = kFirstRound;
  bool constraints_are_measured_ = false;
  bool last_round_has_begun_ = false;

  // The inner optimizer's center and restarts, when it was last described.
  std::optional<Point> center_;
  int restarts_ = 0;
};

}  // namespace

std::unique_ptr<Optimizer> WithRepeats(std::unique_ptr<Optimizer> inner, const Problem& problem) {
  if (problem.has_several_objectives()) return WithFrontRepeats(std::move(inner), problem);
  return std::make_unique<Repeats>(std::move(inner), problem);
}

}  // namespace natgrad
