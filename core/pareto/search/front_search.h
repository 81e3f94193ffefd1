// The search for a front that "como-cma-es" and "como-igo" share. A few kernels at a time move
// along the natural gradient of their niches' values, and each makes way for a new one when it has
// done its work. Variations of the archive's members fill the front between them.
//
// docs/internals/front-search.md describes the method.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/optimizer.h"
#include "core/pareto/search/front_kernel.h"
#include "core/pareto/search/variation/variations.h"
#include "core/problem.h"

namespace natgrad::como {

// The shares of the proposals that go to kernels whatever they have gained, since a kernel gains
// nothing until it reaches the front.
struct KernelShares {
  double first_ends = 0;  // For all of them together.
  double refine = 0;
  double exploring = 0;  // For hops and restarts together, if there are clearly several basins.
  double fading = 0;     // In this last part of a budget, the shares fall to zero.
};

// What distinguishes one such algorithm from another.
struct FrontSearchPlan {
  std::string algorithm;
  KernelFactory make_kernel;
  std::vector<Variation> variations;
  KernelShares shares;
  // Those of the first kernels.
  int population = 0;
  double step_size = 1;
};

// The problem that a kernel's run solves: the same, but with one objective.
Problem KernelProblem(Problem problem);

// `problem` must have several objectives.
std::unique_ptr<Optimizer> MakeFrontSearch(const Problem& problem, FrontSearchPlan plan);

}  // namespace natgrad::como
