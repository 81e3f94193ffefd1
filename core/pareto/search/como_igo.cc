#include "core/pareto/search/como_igo.h"

#include "core/design/random_search.h"

namespace natgrad {

absl::StatusOr<std::unique_ptr<Optimizer>> MakeComoIgo(const Problem& problem,
                                                       OptionReader& options) {
  return MakeRandomSearch(problem, options);
}

}  // namespace natgrad
