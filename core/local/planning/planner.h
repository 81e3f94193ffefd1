// Chooses the next point of a model-based search: a design until models can be fitted, and then
// local and global steps. docs/internals/model-search.md explains the method.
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
#include "core/local/planning/learned_kernels.h"
#include "core/local/planning/slope_survey.h"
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

  // While no result is usable.
  Step BlindStep(const Evidence& evidence);
  int DesignSize(const Outcome& example, const std::optional<Budget>& budget) const;
  Step DesignStep(const Evidence& evidence, std::span<const Finding* const> usable);
  Step SpreadAround(const Point& point, double half_width, const Evidence& evidence);

  // Whether the next step is a global one after a region has settled. After the last of those, it
  // begins the next region.
  bool ScoutsBetweenRegions(std::span<const Finding* const> usable, const Merit& merit);
  bool GlobalStepIsDue(const Evidence& evidence, const Outcome& example);

  Space space_;
  RoundingGrids grids_;
  bool noisy_;
  ModelCoordinates coordinates_;  // Its anchor is set before each use.

  Random random_;
  Basins basins_;
  SlopeSurvey slope_survey_;
  LearnedKernels local_kernels_;
  LearnedKernels global_kernels_;
  int64_t steps_ = 0;
  double global_credit_ = 0;  // Global steps that are owed.
  int scouts_ = 0;            // Global steps since the current region settled.
  std::optional<Point> center_;
};

}  // namespace natgrad
