#include "core/boolean/spin_search.h"

#include <cmath>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "core/boolean/spin_coding.h"

namespace natgrad {
namespace {

class SpinOptimizer final : public Optimizer {
 public:
  SpinOptimizer(std::unique_ptr<SpinSearch> search, Space space, int population)
      : space_(std::move(space)), population_(population), search_(std::move(search)) {}

  std::optional<Point> Propose(Ticket ticket) override {
    if (Converged()) return std::nullopt;
    SpinVector spins;
    if (!space_.free_variables().empty()) spins = search_->Propose(ticket, progress_);
    in_flight_.insert(ticket);
    ++progress_.proposals;
    return PointOf(space_, spins);
  }

  void Observe(Ticket ticket, const Point& point, const Outcome& outcome) override {
    in_flight_.erase(ticket);
    Record(ticket, {SpinsOf(space_, point), outcome.ForRanking()});
  }

  void Import(const Point& point, const Outcome& outcome) override {
    Record(kNoTicket, {SpinsOf(space_, point), outcome.ForRanking()});
  }

  void Withdraw(Ticket ticket) override {
    if (in_flight_.erase(ticket) > 0) search_->Withdraw(ticket);
  }

  void SetBudget(std::optional<int64_t> budget) override { progress_.budget = budget; }

  void RefuteModel(std::span<const Observation> counterexamples) override {
    std::vector<Solution> results;
    results.reserve(counterexamples.size());
    for (const auto& [point, outcome] : counterexamples) {
      results.push_back({SpinsOf(space_, point), outcome.ForRanking()});
    }
    search_->RefuteModel(results);
  }

  int GenerationSize() const override { return population_; }

  std::optional<Convergence> Converged() const override {
    if (progress_.budget) return std::nullopt;
    std::optional<std::string> reason = search_->ReasonToStop(progress_);
    if (!reason) return std::nullopt;
    return Convergence{.message = *std::move(reason)};
  }

  Distribution Describe() const override {
    Distribution distribution = search_->Describe();
    distribution.population = population_;
    distribution.results_used = progress_.results;
    if (progress_.best) distribution.center = PointOf(space_, progress_.best->spins);
    for (Marginal& marginal : distribution.marginals) {
      marginal.variable = space_.free_variables()[marginal.variable];
    }
    return distribution;
  }

  void Transfer(Archive& archive) override { archive(progress_, in_flight_, *search_); }

 private:
  void Record(Ticket ticket, Solution result) {
    if (!result.spins.empty()) search_->Observe(ticket, result, progress_);
    if (ticket != kNoTicket) ++progress_.results;
    if (progress_.best && !RanksBefore(result.outcome, progress_.best->outcome)) return;
    progress_.best = std::move(result);
    progress_.last_gain = progress_.results;
  }

  const Space space_;
  const int population_;
  std::unique_ptr<SpinSearch> search_;
  SearchProgress progress_;
  absl::flat_hash_set<Ticket> in_flight_;
};

}  // namespace

std::unique_ptr<Optimizer> AsOptimizer(std::unique_ptr<SpinSearch> search, const Space& space,
                                       OptionReader& options) {
  // The size of a generation under the generational schedule. The default is a heuristic.
  const int64_t usual = 2 + std::lround(std::sqrt(space.free_variables().size()));
  return std::make_unique<SpinOptimizer>(
      std::move(search), space,
      options.WholeNumber("population", 1, kMaxPopulation).value_or(usual));
}

std::optional<std::string> StallReason(const SearchProgress& progress, int64_t patience) {
  if (!progress.Stalled(patience)) return std::nullopt;
  return absl::StrCat("the last ", progress.results - progress.last_gain, " steps brought no gain");
}

}  // namespace natgrad
