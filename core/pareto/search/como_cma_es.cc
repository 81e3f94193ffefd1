#include "core/pareto/search/como_cma_es.h"

#include "core/design/random_search.h"

namespace natgrad {

absl::StatusOr<std::unique_ptr<Optimizer>> MakeComoCmaEs(const Problem& problem,
                                                         OptionReader& options) {
  return MakeRandomSearch(problem, options);
}

}  // namespace natgrad
