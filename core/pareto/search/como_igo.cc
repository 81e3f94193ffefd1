#include "core/pareto/search/como_igo.h"

#include <algorithm>
#include <utility>

#include "core/igo/categorical_family.h"
#include "core/igo/igo.h"
#include "core/pareto/search/front_search.h"
#include "core/wrappers/repair.h"

namespace natgrad {
namespace {

// Tuned on instances 1 and 2 of bench/boolean_fronts.py. Flips refine a front better than kernels
// do.
constexpr como::KernelShares kBernoulliShares{
    .first_ends = 0.35, .refine = 0.03, .exploring = 0.6, .fading = 0.4};

}  // namespace

absl::StatusOr<std::unique_ptr<Optimizer>> MakeComoIgo(const Problem& problem,
                                                       OptionReader& options) {
  const IgoFamilyPlan plan = PlanCategoricalFamily(problem.space, options);
  const auto make_kernel = [plan,
                            single = como::KernelProblem(problem)](const como::KernelStart& start) {
    std::unique_ptr<IgoFamily> family = plan.start(!start.center && !start.random_center);
    if (start.center) {
      // Each variable's variance becomes about step_size^2 times that of a fair coin.
      const double step = std::min(start.step_size, 1.0);
      const double weight = 1 - step * step / 2;
      const IgoFamily::Levels center = family->LevelsOf(*start.center);
      family->Step({&center, 1}, {&weight, 1});
    }
    return WithRepair(
        MakeLinearIgoRun(std::move(family), single.space, start.population, start.seed), single);
  };
  return como::MakeFrontSearch(problem,
                               {.algorithm = "como-igo",
                                .make_kernel = make_kernel,
                                .variations = como::BooleanVariations(problem.space),
                                .shares = kBernoulliShares,
                                .population = ReadLinearIgoPopulation(problem.space, options)});
}

}  // namespace natgrad
