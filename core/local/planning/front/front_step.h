// A step of the search for a Pareto front: the point with the greatest expected gain in
// hypervolume, among those that the models expect to keep the limits.
// docs/internals/front-search.md explains the method.
//
// The constants of this folder are heuristics unless they say otherwise. They were chosen on the
// tuning problems of bench/fronts.py and some standard test functions.
#pragma once

#include "core/local/planning/evidence.h"
#include "core/local/planning/front/front_reach.h"
#include "core/local/planning/merit.h"
#include "core/local/planning/models/learned_kernels.h"
#include "core/local/planning/steps/step_space.h"
#include "core/pareto/dominance.h"

namespace natgrad {

// What a step for a front is planned from.
struct FrontContext {
  const Evidence& evidence;  // At least one usable result is feasible.
  const Merit& merit;
  const Values& thresholds;
  StepSpace& coordinates;  // The step moves its anchor.
  Random& random;
  bool noisy;
  bool final_phase;
};

Step PlanFrontStep(const FrontContext& context, FrontReach& reach, LearnedKernels& kernels);

}  // namespace natgrad
