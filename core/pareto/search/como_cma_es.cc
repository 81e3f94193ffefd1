#include "core/pareto/search/como_cma_es.h"

#include <utility>

#include "base/status_macros.h"
#include "core/gaussian/cma/cma_strategy.h"
#include "core/gaussian/large/large_scale.h"
#include "core/gaussian/run/gaussian_run.h"
#include "core/gaussian/strategy_runs.h"
#include "core/model/surrogate/surrogate.h"
#include "core/pareto/search/front_search.h"
#include "core/wrappers/repair.h"

namespace natgrad {
namespace {

// Correlations take about n^2 evaluations to learn, and each kernel learns its own. So with more
// variables than this a kernel learns only scales. The value is not tuned.
constexpr int kMaxCorrelatedKernel = 100;
// A time limit on the kernels that get a quadratic surrogate, as in lq-cma-es.
constexpr int kMaxAssistedKernel = 20;

// Tuned on instance 1 of bbob-biobj at d = 5.
constexpr como::KernelShares kGaussianShares{
    .first_ends = 0.6, .refine = 0.3, .exploring = 0.5, .fading = 0.3};

}  // namespace

absl::StatusOr<std::unique_ptr<Optimizer>> MakeComoCmaEs(const Problem& problem,
                                                         OptionReader& options) {
  const int dimension = problem.space.dimension();
  const bool correlated = dimension <= kMaxCorrelatedKernel;
  NATGRAD_ASSIGN_OR_RETURN(
      const RunSettings first,
      ReadRunSettings({.algorithm = "como-cma-es",
                       .make_strategy = correlated ? CmaStrategy() : SeparableCmaStrategy(),
                       .late_counts_as_fresh = correlated},
                      problem.space, options));
  const bool assisted =
      !problem.noisy && dimension <= kMaxAssistedKernel && SuitsSurrogate(problem.space);

  const auto make_kernel = [first, assisted,
                            single = como::KernelProblem(problem)](const como::KernelStart& start) {
    RunSettings settings = first;
    settings.population = start.population;
    settings.step_size = start.step_size;
    settings.random_start = start.random_center;
    settings.start = start.center;
    auto run = WithRepair(MakeGaussianRun(single, std::move(settings), start.seed), single);
    return assisted ? WithSurrogate(std::move(run), single.space) : std::move(run);
  };
  return como::MakeFrontSearch(problem, {.algorithm = first.algorithm,
                                         .make_kernel = make_kernel,
                                         .variations = como::GeneralVariations(problem.space),
                                         .shares = kGaussianShares,
                                         .population = first.population,
                                         .step_size = first.step_size});
}

}  // namespace natgrad
