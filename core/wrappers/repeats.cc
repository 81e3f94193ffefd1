#include "core/wrappers/repeats.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "core/archive.h"
#include "core/wrappers/forwarding.h"

namespace natgrad {
namespace {

constexpr int64_t kFirstRound = 64;
constexpr int kLeaderRepeats = 2;
// With a smaller budget, repeats would take too much of it.
constexpr int64_t kLeastBudgetForRepeats = 30;

int CenterRepeats(int64_t results) { return std::max<int>(4, 0.3 * std::sqrt(results)); }

int FinalCenterRepeats(int64_t results) { return std::max<int>(4, 0.8 * std::sqrt(results)); }

class Repeats final : public ForwardingOptimizer {
 public:
  Repeats(std::unique_ptr<Optimizer> inner, bool limit_restarts)
      : ForwardingOptimizer(std::move(inner)), limit_restarts_(limit_restarts) {}

  std::optional<Point> Propose(Ticket ticket) override {
    if (queue_.empty() && OutOfRestarts()) return std::nullopt;
    if (EndIsNear()) {
      end_is_measured_ = true;
      queue_.clear();
      Enqueue(inner().Describe().center,
              *budget_ - proposals_ - (leader_is_measured_ ? 0 : kLeaderRepeats));
    }
    std::optional<Point> point = queue_.empty() ? inner().Propose(ticket) : TakeRepeat(ticket);
    if (point) ++proposals_;
    return point;
  }

  void Observe(Ticket ticket, const Point& point, const Outcome& outcome) override {
    if (in_flight_.erase(ticket) > 0) return;
    inner().Observe(ticket, point, outcome);
    if (outcome.feasible() && (!leader_ || outcome.value < leading_value_)) {
      leader_ = point;
      leading_value_ = outcome.value;
      leader_is_measured_ = false;
    }
    ++results_;
    // A search that has found nothing, or is about to end, has no use for another round.
    if (!leader_ || end_is_measured_) return;
    const std::optional<Convergence> convergence = inner().Converged();
    if (convergence && convergence->reason == Convergence::Reason::kConverged) {
      end_is_measured_ = true;
      Enqueue(inner().Describe().center, FinalCenterRepeats(results_));
    } else if (results_ >= next_look_) {
      Look();
    }
  }

  void Withdraw(Ticket ticket) override {
    if (in_flight_.erase(ticket) == 0) inner().Withdraw(ticket);
  }

  void SetBudget(std::optional<int64_t> budget) override {
    if (budget != budget_) end_is_measured_ = false;
    budget_ = budget;
    PassOnBudget();
  }

  int GenerationSize() const override {
    int size = OutOfRestarts() || inner().Converged() ? 0 : inner().GenerationSize();
    for (const Repeat& repeat : queue_) size += repeat.count;
    return std::max(size, 1);
  }

  std::optional<Convergence> Converged() const override {
    if (!queue_.empty() || !in_flight_.empty()) return std::nullopt;
    if (!OutOfRestarts()) return inner().Converged();
    return Convergence{.message = absl::StrCat(kMaxNoisyRuns, " runs have ended")};
  }

  void Transfer(Archive& archive) override {
    archive(queue_, in_flight_, budget_, proposals_, repeats_, results_, next_look_, next_round_,
            end_is_measured_, leader_, leading_value_, leader_is_measured_, center_, restarts_,
            inner());
  }

 private:
  struct Repeat {
    void Transfer(Archive& archive) { archive(point, count); }

    Point point;
    int count = 0;
  };

  int FinalRound() const {
    const bool affordable = budget_ && *budget_ >= kLeastBudgetForRepeats;
    return affordable ? FinalCenterRepeats(*budget_) + kLeaderRepeats : 0;
  }

  bool OutOfRestarts() const { return limit_restarts_ && !budget_ && restarts_ >= kMaxNoisyRuns; }

  bool EndIsNear() const {
    return budget_ && leader_ && !end_is_measured_ && proposals_ < *budget_ &&
           *budget_ - proposals_ <= FinalRound();
  }

  // Describing a distribution is too slow to do for each result.
  void Look() {
    Distribution distribution = inner().Describe();
    next_look_ = results_ + 1 + results_ / 32;
    if (std::exchange(restarts_, distribution.restarts) != distribution.restarts && center_) {
      Enqueue(center_, OutOfRestarts() ? FinalCenterRepeats(results_) : CenterRepeats(results_));
    } else if (results_ >= next_round_) {
      Enqueue(distribution.center, CenterRepeats(results_));
    }
    center_ = std::move(distribution.center);
  }

  void Enqueue(const std::optional<Point>& center, int64_t count) {
    next_round_ = std::max(kFirstRound, 2 * results_);
    if (!queue_.empty()) return;  // Imports come faster than anything is asked for.
    if (center && count > 0) queue_.push_back({*center, static_cast<int>(count)});
    if (!std::exchange(leader_is_measured_, true)) queue_.push_back({*leader_, kLeaderRepeats});
  }

  Point TakeRepeat(Ticket ticket) {
    Point point = queue_.back().point;
    if (--queue_.back().count == 0) queue_.pop_back();
    in_flight_.insert(ticket);
    ++repeats_;
    if (queue_.empty() && !end_is_measured_) PassOnBudget();
    return point;
  }

  void PassOnBudget() {
    if (!budget_) return inner().SetBudget(std::nullopt);
    inner().SetBudget(std::max<int64_t>(*budget_ - repeats_ - FinalRound(), 1));
  }

  const bool limit_restarts_;
  std::vector<Repeat> queue_;
  absl::flat_hash_set<Ticket> in_flight_;

  std::optional<int64_t> budget_;
  int64_t proposals_ = 0;
  int64_t repeats_ = 0;
  int64_t results_ = 0;  // Of the inner optimizer, as are the next two.
  int64_t next_look_ = kFirstRound;
  int64_t next_round_ = kFirstRound;
  bool end_is_measured_ = false;

  // The best single draw.
  std::optional<Point> leader_;
  double leading_value_ = 0;
  bool leader_is_measured_ = false;

  // At the last look.
  std::optional<Point> center_;
  int restarts_ = 0;
};

}  // namespace

std::unique_ptr<Optimizer> WithRepeats(std::unique_ptr<Optimizer> inner, const Problem& problem) {
  return std::make_unique<Repeats>(std::move(inner), !problem.options.contains("restarts"));
}

}  // namespace natgrad
