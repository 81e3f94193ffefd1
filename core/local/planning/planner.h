// Chooses the next point of a model-based search: a design until models can be fitted, and then
// local and global steps. With several objectives, the steps of front/ take over once a result is
// feasible. docs/internals/model-search.md explains the method.
//
// The constants of this folder are heuristics unless they say otherwise. They were chosen on the
// tuning problems of bench/small_budgets.py and some standard test functions, where the mean
// result was flat: few changes of one constant moved it by more than 0.1 digit.
//
// A planner reads the evidence and never changes it, so a copy can plan while results arrive.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "core/local/planning/basins.h"
#include "core/local/planning/evidence.h"
#include "core/local/planning/front/front_reach.h"
#include "core/local/planning/models/learned_kernels.h"
#include "core/local/planning/steps/slope_survey.h"
#include "core/problem.h"

namespace natgrad {

class Planner {
 public:
  explicit Planner(const Problem& problem);

  struct Budget {
    int64_t total;
    int64_t left;  // The next step included.
  };

  Step Next(const Evidence& evidence, const std::optional<Budget>& budget);

  const Basins& basins() const { return basins_; }

  // The best guess at the optimum. Nothing before the first usable result.
  const std::optional<Point>& center() const { return center_; }

  void Transfer(Archive& archive);

 private:
  Step Choose(const Evidence& evidence, const std::optional<Budget>& budget);

  // The step for when no result is usable yet.
  Step StepWithoutResults(const Evidence& evidence);
  int DesignSize(const Outcome& example, const std::optional<Budget>& budget) const;
  Step DesignStep(const Evidence& evidence, std::span<const StepResult* const> usable);
  Step SpreadAround(const Point& point, double half_width, const Evidence& evidence);

  // Returns whether the next step is one of the global steps that follow a settled region. After
  // the last of those, it begins the next region.
  bool ExploresBetweenRegions(std::span<const StepResult* const> usable, const Merit& merit);
  bool GlobalStepIsDue(const Evidence& evidence, const Outcome& example);

  Space space_;
  bool noisy_;
  std::vector<double> thresholds_;  // Empty with one objective.
  StepSpace coordinates_;           // Its anchor is set before each use.

  Random random_;
  Basins basins_;
  SlopeSurvey slope_survey_;
  FrontReach front_reach_;
  LearnedKernels local_kernels_;
  LearnedKernels global_kernels_;
  int64_t steps_ = 0;
  double global_credit_ = 0;       // The global steps that are owed. Each step adds a fraction.
  int steps_between_regions_ = 0;  // Global steps since the current region settled.
  std::optional<Point> center_;
};

}  // namespace natgrad
