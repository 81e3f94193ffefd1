#include "core/wrappers/distinct_points.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "core/archive.h"
#include "core/stable_hash.h"
#include "core/wrappers/forwarding.h"
#include "core/wrappers/unseen_points.h"

namespace natgrad {
namespace {

// For each point handed out. A repeat of a point in flight stays in the algorithm's memory, and
// teaches it nothing yet, so fewer of those are allowed.
constexpr int kMaxRepeats = 32;
constexpr int kMaxWaitingRepeats = 4;

class DistinctPoints final : public ForwardingOptimizer {
 public:
  DistinctPoints(std::unique_ptr<Optimizer> inner, const Space& space, uint64_t seed)
      : ForwardingOptimizer(std::move(inner)),
        point_count_(space.PointCount().value_or(INT64_MAX)),
        unseen_(space, CombineHash(seed, StableHash("unseen points"))) {}

  std::optional<Point> Propose(Ticket ticket) override {
    if (Exhausted()) return std::nullopt;
    std::optional<Point> repeated;
    for (int repeats = 0, waiting = 0; repeats < kMaxRepeats && waiting < kMaxWaitingRepeats;
         ++repeats) {
      std::optional<Point> point = inner().Propose(last_inner_ticket_ + 1);
      if (!point && !OutlastsAlgorithm()) return std::nullopt;
      if (!point) break;
      const Ticket inner_ticket = ++last_inner_ticket_;
      const uint64_t hash = StableHash(*point);
      if (const auto known = settled_.find(hash); known != settled_.end()) {
        Answer(inner_ticket, *point, known->second);
      } else if (const auto twin = flights_.find(hash); twin != flights_.end()) {
        twin->second.inner_tickets.push_back(inner_ticket);
        ++waiting;
      } else {
        return HandOut(ticket, *point, inner_ticket);
      }
      repeated = std::move(point);
    }
    const std::optional<Point> point =
        unseen_.Find(repeated, [this](const Point& candidate) { return IsTaken(candidate); });
    if (!point) return std::nullopt;
    return HandOut(ticket, *point, kNoTicket);
  }

  void Observe(Ticket ticket, const Point& point, const Outcome& outcome) override {
    std::optional<Outcome>& known = settled_[StableHash(point)];
    const bool is_new = !known.has_value();
    if (is_new) known = outcome;
    if (const auto hash = hashes_.extract(ticket)) {
      EndFlight(hash.mapped(), point, outcome);
    } else if (is_new) {
      inner().Observe(kNoTicket, point, outcome);
    }
  }

  void Withdraw(Ticket ticket) override {
    const auto entry = hashes_.extract(ticket);
    if (!entry) return;
    const uint64_t hash = entry.mapped();
    if (++withdrawals_[hash] < kMaxWithdrawals) {
      if (std::optional<Point>& point = flights_[hash].point) unseen_.Release(*std::move(point));
    } else {
      settled_.try_emplace(hash);
    }
    EndFlight(hash, {}, std::nullopt);
  }

  void SetBudget(std::optional<int64_t> budget) override {
    budget_ = budget;
    PassOnBudget();
  }

  std::optional<Convergence> Converged() const override {
    if (!Exhausted()) return OutlastsAlgorithm() ? std::nullopt : inner().Converged();
    return Convergence{Convergence::Reason::kExhausted,
                       point_count_ == 1
                           ? "the space's only point has been tried"
                           : absl::StrCat("all ", point_count_, " points have been tried")};
  }

  void Transfer(Archive& archive) override {
    archive(unseen_, budget_, handed_out_, last_inner_ticket_, settled_, withdrawals_, flights_,
            hashes_, inner());
  }

 private:
  struct Flight {
    void Transfer(Archive& archive) { archive(point, inner_tickets); }

    // Kept to be handed out again after a withdrawal, unless the space is too large to run out.
    std::optional<Point> point;
    std::vector<Ticket> inner_tickets;
  };

  // The second case arises only if two points share a hash.
  bool Exhausted() const {
    return std::ssize(settled_) >= point_count_ || (unseen_.spent() && flights_.empty());
  }

  bool OutlastsAlgorithm() const {
    const bool small = point_count_ <= std::max<int64_t>(kSmallSpace, budget_.value_or(0));
    return small && point_count_ < INT64_MAX && inner().Converged().has_value();
  }

  bool IsTaken(const Point& point) const {
    const uint64_t hash = StableHash(point);
    return settled_.contains(hash) || flights_.contains(hash);
  }

  Point HandOut(Ticket ticket, const Point& point, Ticket inner_ticket) {
    const uint64_t hash = StableHash(point);
    hashes_[ticket] = hash;
    flights_[hash] = {point_count_ < INT64_MAX ? std::optional(point) : std::nullopt,
                      {inner_ticket}};
    ++handed_out_;
    if (budget_) PassOnBudget();
    return point;
  }

  // Repeats cost no evaluation, so they are added to the algorithm's budget.
  void PassOnBudget() {
    if (!budget_) return inner().SetBudget(std::nullopt);
    const int64_t left = std::min(*budget_ - handed_out_, INT64_MAX - last_inner_ticket_);
    inner().SetBudget(last_inner_ticket_ + std::max<int64_t>(left, 0));
  }

  // The point is needed only with an outcome.
  void EndFlight(uint64_t hash, const Point& point, const std::optional<Outcome>& outcome) {
    const auto entry = flights_.extract(hash);
    for (const Ticket ticket : entry.mapped().inner_tickets) Answer(ticket, point, outcome);
  }

  void Answer(Ticket inner_ticket, const Point& point, const std::optional<Outcome>& outcome) {
    if (outcome) {
      inner().Observe(inner_ticket, point, *outcome);
    } else {
      inner().Withdraw(inner_ticket);
    }
  }

  const int64_t point_count_;
  UnseenPoints unseen_;
  std::optional<int64_t> budget_;
  int64_t handed_out_ = 0;
  Ticket last_inner_ticket_ = kNoTicket;

  // By the point's hash. A point is settled without an outcome after too many withdrawals.
  absl::flat_hash_map<uint64_t, std::optional<Outcome>> settled_;
  absl::flat_hash_map<uint64_t, int> withdrawals_;
  absl::flat_hash_map<uint64_t, Flight> flights_;

  absl::flat_hash_map<Ticket, uint64_t> hashes_;  // Of the points in flight.
};

}  // namespace

std::unique_ptr<Optimizer> WithDistinctPoints(std::unique_ptr<Optimizer> inner, const Space& space,
                                              uint64_t seed) {
  return std::make_unique<DistinctPoints>(std::move(inner), space, seed);
}

}  // namespace natgrad
