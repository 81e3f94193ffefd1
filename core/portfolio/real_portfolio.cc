#include "core/portfolio/real_portfolio.h"

#include <algorithm>
#include <string>
#include <utility>

#include "base/status_macros.h"
#include "core/boolean/spin_algorithms.h"
#include "core/boolean/spin_coding.h"
#include "core/gaussian/cma_es.h"
#include "core/gaussian/selection.h"
#include "core/model/surrogate/surrogate.h"
#include "core/portfolio/local_phase.h"
#include "core/portfolio/model_phase.h"
#include "core/support/stable_hash.h"
#include "core/wrappers/named.h"

namespace natgrad {
namespace {

bool IsContinuous(const Space& space) {
  return !space.discrete() && std::ranges::none_of(space.free_variables(), [&](int i) {
    return space.variable(i).discrete();
  });
}

absl::StatusOr<std::unique_ptr<Optimizer>> AssistedCmaEs(const Problem& problem,
                                                         int population_factor,
                                                         OptionReader& options) {
  const int dimension = std::max(problem.space.dimension(), 1);
  NATGRAD_ASSIGN_OR_RETURN(
      RunFactory make_run,
      CmaEsRuns(problem, population_factor * DefaultPopulation(dimension), options));
  if (problem.noisy) return WithRestarts(std::move(make_run), problem.seed, options);
  if (SuitsSurrogate(problem.space)) {
    make_run = [make_plain = std::move(make_run), space = problem.space](int restart,
                                                                         uint64_t seed) {
      return WithSurrogate(make_plain(restart, seed), space);
    };
  }
  // With discrete variables a run makes excursions, which would look like a lack of progress.
  return WithRestarts(std::move(make_run), problem.seed, options,
                      IsContinuous(problem.space) ? RunEnd::kJudged : RunEnd::kConverged);
}

}  // namespace

absl::StatusOr<std::unique_ptr<Optimizer>> MakeLqCmaEs(const Problem& problem,
                                                       OptionReader& options) {
  NATGRAD_ASSIGN_OR_RETURN(auto optimizer, AssistedCmaEs(problem, 1, options));
  return std::make_unique<Named>(std::move(optimizer), "lq-cma-es");
}

// Local searches take care of simple valleys. So beside them, CMA-ES gets twice its usual
// population, which suits functions with many local minima. The factor is a heuristic.
absl::StatusOr<std::unique_ptr<Optimizer>> MakeRealPortfolio(const Problem& problem,
                                                             OptionReader& options) {
  const bool local = !problem.noisy && IsContinuous(problem.space) &&
                     problem.space.dimension() <= kMaxLocalDimension;
  // Annealing moves between the allowed points of a Boolean space by swaps, which CMA-ES cannot.
  const bool swaps = problem.allowed && CheckBoolean(problem.space).ok();
  NATGRAD_ASSIGN_OR_RETURN(auto optimizer, swaps ? MakeAnnealing(problem, options)
                                                 : AssistedCmaEs(problem, local ? 2 : 1, options));
  if (local) {
    optimizer = WithLocalPhase(std::move(optimizer), problem.space,
                               CombineHash(problem.seed, StableHash("local phase")));
  }
  if (SuitsModelPhase(problem.space)) optimizer = WithModelPhase(std::move(optimizer), problem);
  return std::make_unique<Named>(std::move(optimizer), "real-portfolio");
}

}  // namespace natgrad
