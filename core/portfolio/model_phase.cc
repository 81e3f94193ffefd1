#include "core/portfolio/model_phase.h"

#include <algorithm>
#include <deque>
#include <string>
#include <utility>

#include "core/local/planning/planner.h"
#include "core/support/archive.h"
#include "core/wrappers/forwarding.h"

namespace natgrad {
namespace {

// These constants are heuristics with no derivation. bench/small_budgets.py and bench/auto_cpu.py
// measure their effect.
//
// A step costs milliseconds, so this bounds the time that the models add to a long run of cheap
// trials.
constexpr int64_t kMaxPlannedSteps = 1'000;

// With more in flight, results come too late for a model to steer the next point.
constexpr int kMaxPlannedInFlight = 96;

// Without a budget the models lead for this many steps, or until so many regions in a row have
// brought nothing better.
constexpr int64_t kOpenEndedSteps = 300;
constexpr int kFruitlessRegions = 2;

// With several objectives the models do better than the successor. But a budget above
// kCheapFrontBudget implies cheap evaluations, so they then hand over after kCheapFrontSteps.
constexpr int64_t kCheapFrontBudget = 2'000;
constexpr int64_t kCheapFrontSteps = 200;

// CMA-ES needs about this many results to improve on what the models have found.
constexpr int kSuccessorBudget = 200;
constexpr int kSuccessorBudgetPerVariable = 50;

// The steps of one generation learn nothing from each other, so a generation is small.
constexpr int kLeastGenerationSize = 8;

ModelCoordinates CoordinatesOf(const Space& space) {
  return {space, ModelCoordinates::Indicators::kAll};
}

// The planner, and the steps that it has planned ahead in a Preparation.
struct Plan {
  void Transfer(Archive& archive) { archive(planner, steps); }

  Planner planner;
  std::deque<Step> steps = {};
};

class ModelPhase final : public ForwardingOptimizer {
 public:
  ModelPhase(std::unique_ptr<Optimizer> successor, const Problem& problem)
      : ForwardingOptimizer(std::move(successor)),
        dimension_(problem.space.dimension()),
        noisy_(problem.noisy),
        seeks_front_(problem.has_several_objectives()),
        values_only_(!problem.constrained &&
                     CoordinatesOf(problem.space).discrete_dimension() == 0),
        evidence_(problem.noisy),
        plan_{Planner(problem)} {}

  std::optional<Point> Propose(Ticket ticket) override {
    if (!ModelsPlanNext()) return ProposeFromSuccessor(ticket);
    if (plan_.steps.empty()) plan_.steps.push_back(plan_.planner.Next(evidence_, PlannerBudget()));
    Point point = plan_.steps.front().point;
    evidence_.AddInFlight(ticket, std::move(plan_.steps.front()));
    plan_.steps.pop_front();
    ++planned_;
    PassOnBudget();
    return point;
  }

  Preparation Prepare(int count) const override {
    if (!ModelsPlanNext() || !plan_.steps.empty() || OnPlateau()) return nullptr;
    count = std::min<int>(count, kMaxPlannedInFlight - evidence_.in_flight().size());
    return [plan = plan_, evidence = evidence_, budget = PlannerBudget(), count]() mutable {
      for (int i = 0; i < count; ++i) {
        plan.steps.push_back(plan.planner.Next(evidence, budget));
        // The copy of the evidence needs only tickets that are in no use, in rising order.
        evidence.AddInFlight(INT64_MAX - count + i, plan.steps.back());
        if (budget) --budget->left;
      }
      return Archive::Save(plan);
    };
  }

  void Adopt(std::string_view prepared) override {
    Plan plan = plan_;
    if (Archive::Restore(prepared, plan).ok()) plan_ = std::move(plan);
  }

  void Observe(Ticket ticket, const Point& point, const Outcome& outcome) override {
    const bool planned = evidence_.in_flight().contains(ticket);
    Record(ticket, point, outcome);
    if (!planned) return inner().Observe(ticket, point, outcome.WithoutResiduals());
    ++planned_results_;
    inner().Import(point, outcome.WithoutResiduals());
  }

  void Import(const Point& point, const Outcome& outcome) override {
    Record(kNoTicket, point, outcome);
    inner().Import(point, outcome.WithoutResiduals());
  }

  void Withdraw(Ticket ticket) override {
    if (!evidence_.Withdraw(ticket)) inner().Withdraw(ticket);
  }

  void SetBudget(std::optional<int64_t> budget) override {
    budget_ = budget;
    PassOnBudget();
  }

  int GenerationSize() const override {
    return ModelsLead() ? std::max(kLeastGenerationSize, dimension_ / 2) : inner().GenerationSize();
  }

  std::optional<Convergence> Converged() const override {
    return ModelsLead() ? std::nullopt : inner().Converged();
  }

  Distribution Describe() const override {
    Distribution distribution = inner().Describe();
    distribution.updates += planned_results_;
    if (!ModelsLead()) return distribution;
    distribution.population = 1;  // The models are updated with each result.
    distribution.results_used = evidence_.result_count();
    if (plan_.planner.center()) distribution.center = plan_.planner.center();
    return distribution;
  }

  void Transfer(Archive& archive) override {
    archive(values_only_, evidence_, plan_, budget_, planned_, planned_results_, unplanned_,
            handed_over_, inner());
  }

 private:
  int64_t proposals() const { return planned_ + unplanned_; }

  std::optional<Planner::Budget> PlannerBudget() const {
    if (!budget_) return std::nullopt;
    return Planner::Budget{.total = *budget_, .left = *budget_ - proposals()};
  }

  bool BudgetIsAmple() const {
    return budget_ > std::max<int64_t>(kMaxPlannedSteps, kSuccessorBudgetPerVariable * dimension_);
  }

  // Whether more than two designs' worth of results have come, and all are equal or have failed.
  bool OnPlateau() const {
    return evidence_.result_count() - evidence_.stopped_count() > 2 * dimension_ + 2 &&
           !evidence_.varied();
  }

  // Evaluations that are worth stopping early are slow. Their number then says little about their
  // cost, and the models make better use of a guess than the successor does.
  bool EvaluationsAreStopped() const { return !seeks_front_ && evidence_.stopped_count() > 0; }

  // With an ample budget and nothing but a value to model, the successor's descents reach a high
  // precision sooner than the models do, and its large populations average out noise.
  bool ModelsLead() const {
    if (handed_over_) return false;
    if (OnPlateau() || seeks_front_ || EvaluationsAreStopped()) return true;
    return !(BudgetIsAmple() && (values_only_ || noisy_));
  }

  bool ModelsPlanNext() const {
    return ModelsLead() && evidence_.in_flight().size() < kMaxPlannedInFlight;
  }

  // Whether to hand over for good. If enough budget is left, the successor takes over once the
  // first basin has been searched: it polishes that optimum to the last digit, and its large
  // populations see past many small basins.
  bool ShouldHandOver() const {
    if (!evidence_.varied()) return false;
    if (std::max(planned_, unplanned_) >= kMaxPlannedSteps) return true;
    if (!ModelsLead() || EvaluationsAreStopped()) return false;
    const Basins& basins = plan_.planner.basins();
    if (!budget_)
      return planned_ >= kOpenEndedSteps || basins.fruitless_count() >= kFruitlessRegions;
    if (seeks_front_) return *budget_ > kCheapFrontBudget && planned_ >= kCheapFrontSteps;
    const bool successor_has_time =
        *budget_ - proposals() >= kSuccessorBudget + kSuccessorBudgetPerVariable * dimension_;
    return successor_has_time &&
           (noisy_ ? planned_ >= kOpenEndedSteps : basins.settled_count() > 0);
  }

  // Without noise a repeated point is answered from memory. A guess adds nothing to any result.
  bool SaysNothingNew(const Point& point, const Outcome& outcome) const {
    if (outcome.stopped_early) return evidence_.HasResultAt(point);
    return !noisy_ && evidence_.HasFullResultAt(point);
  }

  void Record(Ticket ticket, const Point& point, const Outcome& outcome) {
    if (handed_over_ || SaysNothingNew(point, outcome)) {
      evidence_.Withdraw(ticket);
      return;
    }
    plan_.steps.clear();
    values_only_ = values_only_ && outcome.constraints.empty() && outcome.residuals.empty() &&
                   outcome.gradient.empty() && outcome.pieces.empty();
    evidence_.Add(ticket, point, outcome);
    if (!ShouldHandOver()) return;
    handed_over_ = true;
    evidence_.ForgetResults();
  }

  std::optional<Point> ProposeFromSuccessor(Ticket ticket) {
    std::optional<Point> point = inner().Propose(ticket);
    if (point) ++unplanned_;
    return point;
  }

  void PassOnBudget() {
    inner().SetBudget(budget_ ? std::optional(std::max<int64_t>(*budget_ - planned_, 1))
                              : std::nullopt);
  }

  const int dimension_;
  const bool noisy_;
  const bool seeks_front_;
  bool values_only_;  // All variables are continuous, and results have only a value.
  Evidence evidence_;
  Plan plan_;
  std::optional<int64_t> budget_;
  // Counts of proposals by the planner, of their results, and of proposals by the successor.
  int64_t planned_ = 0;
  int64_t planned_results_ = 0;
  int64_t unplanned_ = 0;
  bool handed_over_ = false;
};

}  // namespace

bool SuitsModelPhase(const Space& space) {
  const int dimension = CoordinatesOf(space).dimension();
  return dimension > 0 && dimension <= kMaxKernelDimension;
}

std::unique_ptr<Optimizer> WithModelPhase(std::unique_ptr<Optimizer> successor,
                                          const Problem& problem) {
  return std::make_unique<ModelPhase>(std::move(successor), problem);
}

}  // namespace natgrad
