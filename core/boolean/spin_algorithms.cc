#include "core/boolean/spin_algorithms.h"

#include "core/boolean/local/annealer.h"
#include "core/boolean/portfolio.h"
#include "core/boolean/sparse/model_search.h"

namespace natgrad {
namespace {

template <typename Search>
absl::StatusOr<std::unique_ptr<Optimizer>> MakeModelling(const Problem& problem,
                                                         OptionReader& options) {
  const int spins = problem.space.free_variables().size();
  return AsOptimizer(std::make_unique<Search>(spins, problem.noisy, problem.seed), problem.space,
                     options);
}

}  // namespace

absl::StatusOr<std::unique_ptr<Optimizer>> MakeAnnealing(const Problem& problem,
                                                         OptionReader& options) {
  const Cooling cooling{
      .first = options.Number("first_temperature", 1e-6, 1e3).value_or(kUsualAnnealing.first),
      .last = options.Number("last_temperature", 1e-6, 1e3).value_or(kUsualAnnealing.last)};
  const int spins = problem.space.free_variables().size();
  std::optional<AllowedMoves> moves;
  if (problem.allowed) moves.emplace(problem.space, *problem.allowed);
  return AsOptimizer(std::make_unique<Annealer>(spins, cooling, problem.seed, std::move(moves)),
                     problem.space, options);
}

absl::StatusOr<std::unique_ptr<Optimizer>> MakeSparseSngd(const Problem& problem,
                                                          OptionReader& options) {
  return MakeModelling<ModelSearch>(problem, options);
}

absl::StatusOr<std::unique_ptr<Optimizer>> MakeBooleanPortfolio(const Problem& problem,
                                                                OptionReader& options) {
  return MakeModelling<Portfolio>(problem, options);
}

}  // namespace natgrad
