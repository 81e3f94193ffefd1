#include "core/wrappers/distinct/distinct_points.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "core/support/archive.h"
#include "core/support/stable_hash.h"
#include "core/wrappers/distinct/known_points.h"
#include "core/wrappers/distinct/unseen_points.h"
#include "core/wrappers/forwarding.h"

namespace natgrad {
namespace {

// How often the inner optimizer may repeat itself within one Propose. Fewer repeats of points in
// flight are allowed, since each stays in the optimizer's memory and teaches it nothing yet. Both
// limits are heuristics, which bound the time of a proposal.
constexpr int kMaxRepeats = 32;
constexpr int kMaxWaitingRepeats = 4;

// One outer ticket can stand for several proposals of the inner optimizer, so this class issues the
// inner tickets itself.
class DistinctPoints final : public ForwardingOptimizer {
 public:
  DistinctPoints(std::unique_ptr<Optimizer> inner, const Problem& problem)
      : ForwardingOptimizer(std::move(inner)),
        discrete_(problem.space.discrete()),
        allowed_(problem.allowed),
        known_(discrete_ ? KnownPoints::Memory::kAll : KnownPoints::Memory::kLimited),
        unseen_(problem, CombineHash(problem.seed, StableHash("unseen points"))) {}

  std::optional<Point> Propose(Ticket ticket) override {
    if (Exhausted() || unseen_.has_run_out()) return std::nullopt;
    std::optional<Point> repeated;
    for (int repeats = 0, waiting = 0; repeats < kMaxRepeats && waiting < kMaxWaitingRepeats;
         ++repeats) {
      std::optional<Point> point = inner().Propose(last_inner_ticket_ + 1);
      if (!point && !FinishesExhaustively()) return std::nullopt;
      if (!point) break;
      const Ticket inner_ticket = ++last_inner_ticket_;
      const uint64_t hash = StableHash(*point);
      if (const std::optional<Outcome> outcome = known_.Recall(hash)) {
        inner().Observe(inner_ticket, *point, *outcome);
      } else if (const auto twin = flights_.find(hash); twin != flights_.end()) {
        twin->second.inner_tickets.push_back(inner_ticket);
        ++waiting;
      } else {
        return HandOut(ticket, *std::move(point), hash, {inner_ticket});
      }
      if (budget_) PassOnBudget();
      repeated = std::move(point);
    }
    std::optional<Point> point =
        unseen_.Find(repeated, [this](const Point& candidate) { return IsTaken(candidate); });
    if (!point) return std::nullopt;
    const uint64_t hash = StableHash(*point);
    return HandOut(ticket, *std::move(point), hash, {});
  }

  Preparation Prepare(int count) const override {
    return Exhausted() || unseen_.has_run_out() ? nullptr : inner().Prepare(count);
  }

  void Observe(Ticket ticket, const Point& point, const Outcome& outcome) override {
    const auto hash = hashes_.extract(ticket);
    if (!hash) return;
    known_.Add(hash.mapped(), outcome);
    const Flight flight = std::move(flights_.extract(hash.mapped()).mapped());
    if (flight.inner_tickets.empty()) inner().Import(point, outcome);
    for (const Ticket each : flight.inner_tickets) inner().Observe(each, point, outcome);
  }

  void Import(const Point& point, const Outcome& outcome) override {
    // A point that is only within the tolerance of the rules must not count towards exhaustion.
    if (discrete_ && allowed_ && !allowed_->Contains(point)) return;
    if (known_.Add(StableHash(point), outcome)) inner().Import(point, outcome);
  }

  void Withdraw(Ticket ticket) override {
    const auto hash = hashes_.extract(ticket);
    if (!hash) return;
    known_.NoteWithdrawal(hash.mapped());
    Flight flight = std::move(flights_.extract(hash.mapped()).mapped());
    if (!known_.HasOutcome(hash.mapped())) unseen_.Release(std::move(flight.point));
    for (const Ticket each : flight.inner_tickets) inner().Withdraw(each);
  }

  void SetBudget(std::optional<int64_t> budget) override {
    budget_ = budget;
    PassOnBudget();
  }

  std::optional<Convergence> Converged() const override {
    if (!Exhausted()) return FinishesExhaustively() ? std::nullopt : inner().Converged();
    const int64_t count = unseen_.point_count();
    if (unseen_.has_given_up() && known_.outcome_count() < count) {
      return Convergence{.message = "the search finds no point that is still untried"};
    }
    const char* const point = allowed_ ? "allowed point" : "point";
    return Convergence{Convergence::Reason::kExhausted,
                       count == 1 ? absl::StrCat("the space's only ", point, " has been tried")
                                  : absl::StrCat("all ", count, " ", point, "s have been tried")};
  }

  void Transfer(Archive& archive) override {
    archive(unseen_, budget_, handed_out_, last_inner_ticket_, known_, flights_, hashes_, inner());
  }

 private:
  struct Flight {
    void Transfer(Archive& archive) { archive(point, inner_tickets); }

    // Kept only if the space's points can be counted, so that it can be handed out again after a
    // withdrawal.
    std::optional<Point> point;
    // The tickets under which the inner optimizer proposed the point. Empty if UnseenPoints found
    // it.
    std::vector<Ticket> inner_tickets;
  };

  // Whether every point has a result, or no untried point can be found and none is in flight. In a
  // discrete space, the second happens without the first only if two points share a hash, or if the
  // rules make the sweep give up.
  bool Exhausted() const {
    return known_.outcome_count() >= unseen_.point_count() ||
           (unseen_.has_run_out() && flights_.empty());
  }

  // Whether the algorithm has converged in a space that is small enough to finish exhaustively.
  bool FinishesExhaustively() const {
    const int64_t count = unseen_.point_count();
    const bool small = count <= std::max<int64_t>(kSmallSpace, budget_.value_or(0));
    return small && count < INT64_MAX && inner().Converged().has_value();
  }

  bool IsTaken(const Point& point) const {
    const uint64_t hash = StableHash(point);
    return known_.HasOutcome(hash) || flights_.contains(hash);
  }

  Point HandOut(Ticket ticket, Point point, uint64_t hash, std::vector<Ticket> inner_tickets) {
    hashes_[ticket] = hash;
    flights_[hash] = {unseen_.needs_released_points() ? std::optional(point) : std::nullopt,
                      std::move(inner_tickets)};
    ++handed_out_;
    if (budget_) PassOnBudget();
    return point;
  }

  // A repeated point costs no evaluation, so each one raises the inner optimizer's budget by one.
  void PassOnBudget() {
    if (!budget_) return inner().SetBudget(std::nullopt);
    const int64_t left = std::min(*budget_ - handed_out_, INT64_MAX - last_inner_ticket_);
    inner().SetBudget(last_inner_ticket_ + std::max<int64_t>(left, 0));
  }

  const bool discrete_;
  const std::optional<AllowedPoints> allowed_;
  KnownPoints known_;
  UnseenPoints unseen_;
  std::optional<int64_t> budget_;
  int64_t handed_out_ = 0;
  Ticket last_inner_ticket_ = kNoTicket;

  absl::flat_hash_map<uint64_t, Flight> flights_;  // By the point's hash.
  absl::flat_hash_map<Ticket, uint64_t> hashes_;   // The hash of each point in flight.
};

}  // namespace

std::unique_ptr<Optimizer> WithDistinctPoints(std::unique_ptr<Optimizer> inner,
                                              const Problem& problem) {
  return std::make_unique<DistinctPoints>(std::move(inner), problem);
}

}  // namespace natgrad
