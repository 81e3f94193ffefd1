#include "core/gaussian/cma_es.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "core/gaussian/cma_rates.h"
#include "core/gaussian/cma_run.h"
#include "core/wrappers/restarts.h"

namespace natgrad {
namespace {

// At the greatest dimension, a generation of this many samples takes 1 GB.
constexpr int kMaxCmaPopulation = 10'000;
constexpr int kMaxDoublings = 9;

}  // namespace

absl::StatusOr<std::unique_ptr<Optimizer>> MakeCmaEs(const Problem& problem,
                                                     OptionReader& options) {
  const int dimension = SearchCoordinates::DimensionOf(problem.space);
  if (dimension > kMaxCmaDimension) {
    return FieldError("algorithm",
                      absl::StrCat("cma-es takes at most ", kMaxCmaDimension,
                                   " free variables, counting each option of a choice as one, but "
                                   "the space has ",
                                   dimension));
  }
  const CmaSettings first{
      .population = static_cast<int>(options.WholeNumber("population", 2, kMaxCmaPopulation)
                                         .value_or(DefaultPopulation(dimension))),
      .step_size = options.Number("step_size", 1e-12, 1e6).value_or(1),
      .active = options.Flag("active").value_or(true)};

  auto make_run = [first, space = problem.space,
                   coordinates = std::make_shared<const SearchCoordinates>(problem.space)](
                      int restart, uint64_t seed) {
    Random random(seed);
    CmaSettings settings = first;
    settings.population =
        std::min(first.population << std::min(restart, kMaxDoublings), kMaxCmaPopulation);
    const Eigen::VectorXd start =
        restart == 0 ? coordinates->start()
                     : coordinates->ToPosition(space.Sample(random), coordinates->start());
    return std::make_unique<CmaRun>(coordinates, start, settings, random);
  };
  return WithRestarts(std::move(make_run), problem.seed, options);
}

}  // namespace natgrad
