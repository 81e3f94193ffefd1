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

// What distinguishes one such algorithm from another.
struct FrontSearchPlan {
  std::string algorithm;
  KernelFactory make_kernel;
  std::vector<Variation> variations;
  // Those of the first kernels.
  int population = 0;
  double step_size = 1;
};

// The problem that a kernel's run solves: the same, but with one objective.
Problem KernelProblem(Problem problem);

// `problem` must have several objectives.
std::unique_ptr<Optimizer> MakeFrontSearch(const Problem& problem, FrontSearchPlan plan);

}  // namespace natgrad::como
