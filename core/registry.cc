#include "core/registry.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "core/boolean/checked_model.h"
#include "core/boolean/sngd/sngd.h"
#include "core/boolean/spin_algorithms.h"
#include "core/boolean/spin_coding.h"
#include "core/descent/riemannian_gd.h"
#include "core/gaussian/cma_es.h"
#include "core/gaussian/large/large_scale.h"
#include "core/gaussian/nes/nes.h"
#include "core/igo/igo.h"
#include "core/option_reader.h"
#include "core/portfolio/local_phase.h"
#include "core/portfolio/real_portfolio.h"
#include "core/random_search.h"
#include "core/simplex/nelder_mead.h"
#include "core/swarm/pso.h"
#include "core/wrappers/distinct_points.h"
#include "core/wrappers/first_guess.h"
#include "core/wrappers/generational.h"
#include "core/wrappers/patience.h"
#include "core/wrappers/repeats.h"

namespace natgrad {
namespace {

struct Algorithm {
  const char* name;
  // Refuses a space that it cannot search, with an error that names the field "algorithm".
  absl::StatusOr<std::unique_ptr<Optimizer>> (*make)(const Problem&, OptionReader&);
  bool learns_model = false;
};

constexpr Algorithm kAlgorithms[] = {
    {"annealing", MakeAnnealing},
    {"boolean-portfolio", MakeBooleanPortfolio, /*learns_model=*/true},
    {"cma-es", MakeCmaEs},
    {"igo", MakeIgo},
    {"lm-ma-es", MakeLmMaEs},
    {"lq-cma-es", MakeLqCmaEs},
    {"nelder-mead", MakeNelderMead},
    {"pso", MakePso},
    {"random", MakeRandomSearch},
    {"real-portfolio", MakeRealPortfolio},
    {"riemannian-gd", MakeRiemannianGd},
    {"sep-cma-es", MakeSepCmaEs},
    {"snes", MakeSnes},
    {"sngd", MakeSngd, /*learns_model=*/true},
    {"sparse-sngd", MakeSparseSngd, /*learns_model=*/true},
    {"xnes", MakeXnes},
};

}  // namespace

std::vector<std::string> AlgorithmNames() {
  std::vector<std::string> names;
  for (const Algorithm& algorithm : kAlgorithms) names.emplace_back(algorithm.name);
  return names;
}

std::string ResolveAlgorithm(const std::string& name, const Problem& problem) {
  if (name != "auto") return name;
  if (CheckModellable(problem.space).ok()) return "boolean-portfolio";
  if (CheckBoolean(problem.space).ok()) return "annealing";
  if (problem.space.dimension() > kMaxLocalDimension) return "sep-cma-es";
  return problem.noisy ? "cma-es" : "real-portfolio";
}

absl::StatusOr<std::unique_ptr<Optimizer>> MakeOptimizer(const std::string& name,
                                                         const Problem& problem) {
  const Algorithm* algorithm =
      std::ranges::find(kAlgorithms, ResolveAlgorithm(name, problem), &Algorithm::name);
  if (algorithm == std::end(kAlgorithms)) {
    return FieldError("algorithm", absl::StrCat("unknown algorithm; the algorithms are auto, ",
                                                absl::StrJoin(AlgorithmNames(), ", ")));
  }
  OptionReader options(problem.options);
  NATGRAD_ASSIGN_OR_RETURN(std::unique_ptr<Optimizer> optimizer, algorithm->make(problem, options));
  if (problem.space.has_initial()) {
    optimizer = WithFirstGuess(std::move(optimizer), problem.space, problem.seed);
  }
  if (problem.space.discrete() && !problem.noisy) {
    optimizer = WithDistinctPoints(std::move(optimizer), problem.space, problem.seed);
  }
  if (problem.noisy) optimizer = WithRepeats(std::move(optimizer), problem);
  if (algorithm->learns_model) optimizer = WithCheckedModel(std::move(optimizer), problem.space);
  optimizer = WithPatience(std::move(optimizer), problem.space, options);
  if (problem.generational) {
    optimizer = WithGenerations(std::move(optimizer), problem.noisy);
    // The results of an unfinished generation are held back from the first check.
    if (algorithm->learns_model) optimizer = WithCheckedModel(std::move(optimizer), problem.space);
  }
  NATGRAD_RETURN_IF_ERROR(options.Finish());
  return optimizer;
}

}  // namespace natgrad
