#include "core/local/planning/planner.h"

#include <algorithm>
#include <utility>

#include "core/local/planning/front/front_step.h"
#include "core/local/planning/steps/design.h"
#include "core/local/planning/steps/global_step.h"
#include "core/local/planning/steps/local_step.h"
#include "core/support/stable_hash.h"

namespace natgrad {
namespace {

// Half widths of the design, where a range is 4 long. A first guess is trusted to be near the
// optimum, and residuals are nearly linear only close by.
constexpr double kDesignWidth = 1.1;
constexpr double kGuessedDesignWidth = 0.8;
constexpr double kResidualDesignWidth = 0.35;

// While the results show no way to go, this share of the points is drawn from the whole space.
constexpr double kScatteredShare = 0.75;

// The share of the steps that are global, without and with residuals. Each point in flight adds to
// the share, since local steps gain less and less from more workers.
constexpr double kGlobalShare = 0.12;
constexpr double kResidualGlobalShare = 0.05;
constexpr double kGlobalSharePerFlight = 0.005;
constexpr double kGreatestGlobalShare = 0.6;
// Each branch of a conditional space is a basin of its own. Tuned on bench/conditional.py.
constexpr double kConditionalGlobalFactor = 2;

// Between two regions come this many global steps, plus one for every two variables.
constexpr int kLeastStepsBetweenRegions = 3;

// The share of the budget that forms the final phase, whose steps all go to the best region.
constexpr double kFinalPhaseShare = 0.12;

// The half widths of the boxes in which a repeated point is replaced, and their growth from one
// attempt to the next.
constexpr double kLeastDetour = 1e-6;
constexpr double kDetourGrowth = 1.5;
constexpr double kGreatestDetour = 100;

// Whether nothing is feasible, and several results that lie far apart tie for the least violation.
// A constraint is then probably a flag, or its output has saturated.
bool LimitsGiveNoDirection(std::span<const StepResult* const> usable, const Merit& merit) {
  if (merit.any_feasible()) return false;
  double least = kInfinity;
  int ties = 0;
  for (const StepResult* result : usable) {
    const double violation = merit.Violation(result->outcome);
    if (violation < least) ties = 0;
    least = std::min(least, violation);
    if (violation == least && !result->step.local()) ++ties;
  }
  return ties > 1;
}

}  // namespace

Planner::Planner(const Problem& problem)
    : space_(problem.space),
      noisy_(problem.noisy),
      thresholds_(problem.thresholds),
      coordinates_(problem),
      random_(CombineHash(problem.seed, StableHash("planner"))) {}

// A step may repeat a point where the variables are discrete, or are rounded for the simulator. It
// then gives way to the first new point in ever wider boxes around it.
Step Planner::Next(const Evidence& evidence, const std::optional<Budget>& budget) {
  ++steps_;
  Step step = Choose(evidence, budget);
  step.point = coordinates_.ForHandingOut(std::move(step.point), random_);
  if (noisy_ || !evidence.Has(step.point)) return step;
  coordinates_.SetAnchor(step.point);
  for (double width = kLeastDetour; width < kGreatestDetour && evidence.Has(step.point);
       width *= kDetourGrowth) {
    step.point = coordinates_.ForHandingOut(
        Box::Around(coordinates_, width).Sample(coordinates_, random_), random_);
  }
  return step;
}

Step Planner::Choose(const Evidence& evidence, const std::optional<Budget>& budget) {
  const std::vector<const StepResult*> usable = evidence.Usable();
  if (usable.empty()) return StepWithoutResults(evidence);

  const Merit merit(usable, basins_.penalty());
  basins_.TakeNewResults(evidence, merit, coordinates_);
  center_ = basins_.Best(merit).anchor();
  const Outcome& latest = usable.back()->outcome;
  const int design_size = DesignSize(latest, budget);
  const int known = std::ssize(usable) + std::ssize(evidence.Stopped());
  // With many workers, do not wait for the whole design: models of half of it already choose better
  // points than more design steps would.
  if (known + std::ssize(evidence.in_flight()) < design_size || 2 * known < design_size) {
    return DesignStep(evidence, usable);
  }

  if (LimitsGiveNoDirection(usable, merit) && random_.Uniform() < kScatteredShare) {
    return {coordinates_.SampleAnywhere(random_), Step::Purpose::kDesign};
  }

  const bool final_phase = budget && budget->left <= kFinalPhaseShare * budget->total;
  if (!thresholds_.empty() && merit.any_feasible()) {
    return PlanFrontStep({evidence, merit, thresholds_, coordinates_, random_, noisy_, final_phase},
                         front_reach_, local_kernels_);
  }
  const StepContext context{evidence, merit, coordinates_, random_, noisy_, final_phase};
  if (final_phase) basins_.ReturnToBest(merit);
  if (!latest.residuals.empty() && &basins_.Best(merit) == &basins_.current()) {
    coordinates_.SetAnchor(basins_.current().anchor());
    if (auto step = slope_survey_.Next(context, basins_.current(), local_kernels_)) return *step;
  }
  // Local steps reach feasibility sooner, so until then global ones come only between regions.
  if (!final_phase && (ExploresBetweenRegions(usable, merit) ||
                       (merit.any_feasible() && GlobalStepIsDue(evidence, latest)))) {
    coordinates_.SetAnchor(*center_);
    return PlanGlobalStep(context, SortedByMerit(usable, merit), global_kernels_);
  }
  coordinates_.SetAnchor(basins_.current().anchor());
  Step step = PlanLocalStep(context, basins_.current(), basins_.Tolerance(merit), local_kernels_);
  center_ = basins_.Best(merit).anchor();
  return step;
}

// The first point is the middle of the space, unless the user's guess has gone before it.
Step Planner::StepWithoutResults(const Evidence& evidence) {
  const Point middle = coordinates_.Middle(random_);
  if (steps_ == 1 && !space_.has_initial() && !evidence.Has(middle)) {
    return {middle, Step::Purpose::kDesign};
  }
  if (evidence.result_count() > 0 && random_.Uniform() < kScatteredShare) {
    return {coordinates_.SampleAnywhere(random_), Step::Purpose::kDesign};
  }
  return SpreadAround(middle, space_.has_initial() ? kGuessedDesignWidth : kDesignWidth, evidence);
}

// The number of points that a linear model needs, if the budget allows. A told gradient is a linear
// model by itself.
int Planner::DesignSize(const Outcome& example, const std::optional<Budget>& budget) const {
  if (!example.gradient.empty() && example.constraints.empty() && !noisy_) return 1;
  const bool residuals = !example.residuals.empty();
  // Equalities save a point each. Inactive variables do not, since other points will use them.
  const int tied =
      coordinates_.has_conditions() ? 0 : space_.dimension() - coordinates_.FreeDimension(*center_);
  const int size = coordinates_.dimension() - tied + (residuals ? 1 : 2);
  if (!budget) return size;
  return std::min<int64_t>(size, std::max<int64_t>(budget->total / (residuals ? 2 : 4), 2));
}

Step Planner::DesignStep(const Evidence& evidence, std::span<const StepResult* const> usable) {
  // Where most results are unusable, the usable ones probably lie close together.
  if (evidence.results().size() - evidence.Stopped().size() > 2 * usable.size()) {
    return SpreadAround(*center_, kGuessedDesignWidth * random_.Uniform(0.1, 1), evidence);
  }
  if (!usable.back()->outcome.residuals.empty()) {
    return SpreadAround(*center_, kResidualDesignWidth, evidence);
  }
  // An external first result is the user's guess or an import.
  if (usable.front()->step.purpose == Step::Purpose::kExternal) {
    return SpreadAround(*center_, kGuessedDesignWidth, evidence);
  }
  return SpreadAround(coordinates_.Middle(random_), kDesignWidth, evidence);
}

Step Planner::SpreadAround(const Point& point, double half_width, const Evidence& evidence) {
  coordinates_.SetAnchor(point);
  Box box = Box::Around(coordinates_, half_width);
  box.choice_changes = coordinates_.choices().size();
  return {SpreadInBox(box, coordinates_, evidence, random_), Step::Purpose::kDesign};
}

// Under noise a region never settles, since more results keep making its optimum more exact.
bool Planner::ExploresBetweenRegions(std::span<const StepResult* const> usable,
                                     const Merit& merit) {
  const int dimension = coordinates_.FreeDimension(basins_.current().anchor());
  if (noisy_ || !basins_.CurrentHasSettled(dimension)) {
    steps_between_regions_ = 0;
    return false;
  }
  if (++steps_between_regions_ <= kLeastStepsBetweenRegions + dimension / 2) return true;
  steps_between_regions_ = 0;
  basins_.BeginNextRegion(SortedByMerit(usable, merit), merit, coordinates_);
  local_kernels_ = {};
  return false;
}

bool Planner::GlobalStepIsDue(const Evidence& evidence, const Outcome& example) {
  double share = example.residuals.empty() ? kGlobalShare : kResidualGlobalShare;
  if (coordinates_.has_conditions()) share *= kConditionalGlobalFactor;
  global_credit_ +=
      std::min(share + kGlobalSharePerFlight * evidence.in_flight().size(), kGreatestGlobalShare);
  if (global_credit_ < 1) return false;
  global_credit_ -= 1;
  return true;
}

void Planner::Transfer(Archive& archive) {
  archive(random_, basins_, slope_survey_, front_reach_, local_kernels_, global_kernels_, steps_,
          global_credit_, steps_between_regions_, center_);
}

}  // namespace natgrad
