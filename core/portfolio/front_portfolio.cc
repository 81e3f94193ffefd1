#include "core/portfolio/front_portfolio.h"

#include <utility>

#include "base/status_macros.h"
#include "core/boolean/spin_coding.h"
#include "core/pareto/search/como_cma_es.h"
#include "core/pareto/search/como_igo.h"
#include "core/portfolio/model_phase.h"
#include "core/wrappers/named.h"

namespace natgrad {

absl::StatusOr<std::unique_ptr<Optimizer>> MakeFrontPortfolio(const Problem& problem,
                                                              OptionReader& options) {
  const auto make_search = CheckBoolean(problem.space).ok() ? MakeComoIgo : MakeComoCmaEs;
  NATGRAD_ASSIGN_OR_RETURN(auto optimizer, make_search(problem, options));
  if (SuitsModelPhase(problem.space)) optimizer = WithModelPhase(std::move(optimizer), problem);
  return std::make_unique<Named>(std::move(optimizer), "front-portfolio");
}

}  // namespace natgrad
