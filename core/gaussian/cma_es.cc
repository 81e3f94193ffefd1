#include "core/gaussian/cma_es.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "core/gaussian/cma/cma_rates.h"
#include "core/gaussian/cma/cma_strategy.h"
#include "core/gaussian/encoding/choice_probabilities.h"
#include "core/gaussian/run/gaussian_run.h"

namespace natgrad {
namespace {

// At the greatest dimension, a generation of this many samples takes 1 GB.
constexpr int kMaxCmaPopulation = 10'000;
constexpr int kMaxDoublings = 9;

absl::Status CheckCount(const char* what, int count, int limit) {
  if (count <= limit) return absl::OkStatus();
  return FieldError("algorithm", absl::StrCat("cma-es takes at most ", limit, " ", what,
                                              ", but the space has ", count));
}

}  // namespace

absl::StatusOr<RunFactory> CmaEsRuns(const Problem& problem, OptionReader& options) {
  const int dimension = problem.space.free_variables().size();
  NATGRAD_RETURN_IF_ERROR(CheckCount("free variables", dimension, kMaxCmaDimension));
  NATGRAD_RETURN_IF_ERROR(CheckCount(
      "options over all choices", ChoiceProbabilities::OptionCount(problem.space), kMaxCmaOptions));
  const RunSettings first{
      .algorithm = "cma-es",
      .make_strategy = CmaStrategy(options.Flag("active").value_or(true),
                                   options.Flag("diagonal").value_or(true)),
      .population = static_cast<int>(options.WholeNumber("population", 2, kMaxCmaPopulation)
                                         .value_or(DefaultPopulation(std::max(dimension, 1)))),
      .step_size = options.Number("step_size", 1e-12, 1e6).value_or(1)};

  return [first, problem](int restart, uint64_t seed) {
    RunSettings settings = first;
    settings.population =
        std::min(first.population << std::min(restart, kMaxDoublings), kMaxCmaPopulation);
    settings.random_start = restart > 0;
    return MakeGaussianRun(problem, std::move(settings), seed);
  };
}

absl::StatusOr<std::unique_ptr<Optimizer>> MakeCmaEs(const Problem& problem,
                                                     OptionReader& options) {
  NATGRAD_ASSIGN_OR_RETURN(RunFactory make_run, CmaEsRuns(problem, options));
  return WithRestarts(std::move(make_run), problem.seed, options);
}

}  // namespace natgrad
