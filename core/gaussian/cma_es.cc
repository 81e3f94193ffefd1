#include "core/gaussian/cma_es.h"

#include "core/gaussian/cma/cma_strategy.h"
#include "core/gaussian/strategy_runs.h"

namespace natgrad {
namespace {

StrategyPlan CmaPlan(OptionReader& options) {
  const bool active = options.Flag("active").value_or(true);
  const bool diagonal = options.Flag("diagonal").value_or(true);
  return {.algorithm = "cma-es",
          .make_strategy = CmaStrategy(active, diagonal),
          .late_counts_as_fresh = true};
}

}  // namespace

absl::StatusOr<RunFactory> CmaEsRuns(const Problem& problem, int population,
                                     OptionReader& options) {
  StrategyPlan plan = CmaPlan(options);
  plan.population = population;
  return StrategyRuns(plan, problem, options);
}

absl::StatusOr<std::unique_ptr<Optimizer>> MakeCmaEs(const Problem& problem,
                                                     OptionReader& options) {
  return MakeWithRestarts(CmaPlan(options), problem, options);
}

}  // namespace natgrad
