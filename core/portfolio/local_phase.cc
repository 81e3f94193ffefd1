#include "core/portfolio/local_phase.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "core/portfolio/local_searches.h"
#include "core/support/archive.h"
#include "core/wrappers/forwarding.h"

namespace natgrad {
namespace {

// The least budget for local searches, in gradients of n + 1 evaluations. A smaller one would end
// before the first gradients have paid off. This matters on spaces that are too large for the
// models (model_phase.h). The value is a heuristic.
constexpr int kLeastLocalBudget = 4;
// Caps what the local searches are owed, so that they do not take a burst of asks after a wait.
constexpr double kMaxLocalCredit = 2;

class LocalPhase final : public ForwardingOptimizer {
 public:
  LocalPhase(std::unique_ptr<Optimizer> global, const Space& space, uint64_t seed)
      : ForwardingOptimizer(std::move(global)),
        dimension_(space.dimension()),
        local_(space, seed) {}

  std::optional<Point> Propose(Ticket ticket) override {
    credit_ = std::min(credit_ + local_.Share(global_best_), kMaxLocalCredit);
    std::optional<Point> point;
    if (credit_ >= 1) point = ProposeLocal(ticket);
    if (point) return point;
    point = inner().Propose(ticket);
    return point ? point : ProposeLocal(ticket);
  }

  void Observe(Ticket ticket, const Point& point, const Outcome& outcome) override {
    NoteFeasibility(outcome);
    if (local_flights_.erase(ticket) > 0) {
      ++local_results_;
      return local_.Observe(ticket, point, outcome, global_best_);
    }
    if (outcome.feasible()) global_best_ = std::min(global_best_, outcome.value);
    inner().Observe(ticket, point, outcome);
  }

  void Import(const Point& point, const Outcome& outcome) override {
    NoteFeasibility(outcome);
    if (outcome.feasible()) local_.Import(point, outcome.value);
    inner().Import(point, outcome);
  }

  void Withdraw(Ticket ticket) override {
    if (local_flights_.erase(ticket) > 0) return local_.Withdraw(ticket);
    inner().Withdraw(ticket);
  }

  void SetBudget(std::optional<int64_t> budget) override {
    affordable_ = !budget || *budget >= kLeastLocalBudget * (dimension_ + 1);
    inner().SetBudget(budget);
  }

  // A generation must be large enough for all the probes of a gradient.
  int GenerationSize() const override { return std::max(inner().GenerationSize(), dimension_); }

  std::optional<Convergence> Converged() const override {
    return LocalIsOn() && local_.busy() ? std::nullopt : inner().Converged();
  }

  Distribution Describe() const override {
    Distribution distribution = inner().Describe();
    distribution.results_used += local_results_;
    if (local_.best_value() < global_best_) distribution.center = local_.best_point();
    return distribution;
  }

  void Transfer(Archive& archive) override {
    archive(local_, local_flights_, credit_, global_best_, local_results_, constrained_,
            affordable_, inner());
  }

 private:
  void NoteFeasibility(const Outcome& outcome) {
    constrained_ = constrained_ || (!outcome.failed && !outcome.feasible());
  }

  bool LocalIsOn() const { return affordable_ && !constrained_; }

  std::optional<Point> ProposeLocal(Ticket ticket) {
    if (!LocalIsOn() || Converged()) return std::nullopt;
    std::optional<Point> point = local_.Propose(ticket);
    if (!point) return std::nullopt;
    local_flights_.insert(ticket);
    credit_ = std::max(credit_ - 1, 0.0);
    return point;
  }

  const int dimension_;
  LocalSearches local_;
  absl::flat_hash_set<Ticket> local_flights_;
  double credit_ = 0;  // Evaluations that the local searches are owed.
  double global_best_ = kInfinity;
  int64_t local_results_ = 0;
  bool constrained_ = false;
  bool affordable_ = true;
};

}  // namespace

std::unique_ptr<Optimizer> WithLocalPhase(std::unique_ptr<Optimizer> global, const Space& space,
                                          uint64_t seed) {
  return std::make_unique<LocalPhase>(std::move(global), space, seed);
}

}  // namespace natgrad
