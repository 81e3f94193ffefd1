#include "core/wrappers/repeats/front_repeats.h"

#include <algorithm>
#include <utility>

#include "core/support/archive.h"
#include "core/wrappers/forwarding.h"
#include "core/wrappers/repeats/repeat_chooser.h"

namespace natgrad {
namespace {

// The search's proposals for each repeat: while it goes on, and when it has ended. Early repeats
// are few, since most early members are displaced anyway. Both numbers are heuristics, which trade
// the front's quality against its bias (docs/internals/fronts.md).
constexpr int64_t kTrialsPerEarlyRepeat = 16;
constexpr int64_t kTrialsPerRepeat = 3;

class FrontRepeats final : public ForwardingOptimizer {
 public:
  FrontRepeats(std::unique_ptr<Optimizer> inner, const Problem& problem)
      : ForwardingOptimizer(std::move(inner)), chooser_(problem) {}

  std::optional<Point> Propose(Ticket ticket) override {
    if (RepeatsDue(/*at_most=*/1) > 0) {
      ++repeats_;
      return chooser_.Take(ticket);
    }
    std::optional<Point> point = inner().Propose(ticket);
    if (point) ++search_trials_;
    return point;
  }

  // Prepares only the proposals that will reach the inner optimizer. Repeats go out first, and
  // again once the search has used its budget.
  Preparation Prepare(int count) const override {
    count -= RepeatsDue(count);
    if (budget_ && search_trials_ < SearchBudget()) {
      count = std::min<int64_t>(count, SearchBudget() - search_trials_);
    }
    return count > 0 ? inner().Prepare(count) : nullptr;
  }

  void Observe(Ticket ticket, const Point& point, const Outcome& outcome) override {
    const bool is_repeat = chooser_.EndFlight(ticket);
    if (!outcome.stopped_early) chooser_.Record(point, outcome, is_repeat);
    if (!is_repeat) inner().Observe(ticket, point, outcome);
  }

  void Import(const Point& point, const Outcome& outcome) override {
    if (!outcome.stopped_early) chooser_.Record(point, outcome, /*is_repeat=*/false);
    inner().Import(point, outcome);
  }

  void Withdraw(Ticket ticket) override {
    if (!chooser_.EndFlight(ticket)) inner().Withdraw(ticket);
  }

  void SetBudget(std::optional<int64_t> budget) override {
    budget_ = budget;
    inner().SetBudget(budget ? std::optional(SearchBudget()) : std::nullopt);
  }

  // After the search, generations consist of repeats, each chosen with the results of the last.
  int GenerationSize() const override {
    const int size = inner().GenerationSize();
    const int repeats = RepeatsDue(size);
    if (!SearchHasEnded()) return size + repeats;
    return repeats > 0 ? repeats : size;
  }

  std::optional<Convergence> Converged() const override {
    std::optional<Convergence> convergence = inner().Converged();
    if (!convergence || chooser_.has_flights() || RepeatsDue(/*at_most=*/1) > 0)
      return std::nullopt;
    return convergence;
  }

  void Transfer(Archive& archive) override {
    archive(chooser_, budget_, search_trials_, repeats_, inner());
    if (search_trials_ < 0 || repeats_ < 0) archive.Reject();
  }

 private:
  int64_t SearchBudget() const { return *budget_ - *budget_ / (kTrialsPerRepeat + 1); }

  bool SearchHasEnded() const {
    return (budget_ && search_trials_ >= SearchBudget()) || inner().Converged();
  }

  int RepeatsDue(int at_most) const {
    const int64_t earned =
        search_trials_ / (SearchHasEnded() ? kTrialsPerRepeat : kTrialsPerEarlyRepeat);
    return chooser_.CountWanted(std::clamp<int64_t>(earned - repeats_, 0, std::max(at_most, 0)));
  }

  RepeatChooser chooser_;
  std::optional<int64_t> budget_;
  // The proposals so far, of each kind.
  int64_t search_trials_ = 0;
  int64_t repeats_ = 0;
};

}  // namespace

std::unique_ptr<Optimizer> WithFrontRepeats(std::unique_ptr<Optimizer> inner,
                                            const Problem& problem) {
  return std::make_unique<FrontRepeats>(std::move(inner), problem);
}

}  // namespace natgrad
