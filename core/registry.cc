#include "core/registry.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "core/boolean/checked_model.h"
#include "core/boolean/regression/subset_selection.h"
#include "core/boolean/sngd/sngd.h"
#include "core/boolean/spin_algorithms.h"
#include "core/boolean/spin_coding.h"
#include "core/design/grid.h"
#include "core/design/latin_hypercube.h"
#include "core/design/random_search.h"
#include "core/design/sobol.h"
#include "core/gaussian/cma_es.h"
#include "core/gaussian/large/large_scale.h"
#include "core/gaussian/nes/nes.h"
#include "core/gaussian/strategy_runs.h"
#include "core/igo/categorical_family.h"
#include "core/igo/igo.h"
#include "core/local/descent/riemannian_gd.h"
#include "core/local/simplex/nelder_mead.h"
#include "core/pareto/search/como_cma_es.h"
#include "core/pareto/search/como_igo.h"
#include "core/portfolio/front_portfolio.h"
#include "core/portfolio/local_phase.h"
#include "core/portfolio/model_phase.h"
#include "core/portfolio/real_portfolio.h"
#include "core/space/formulas/conditions.h"
#include "core/space/formulas/rules.h"
#include "core/support/option_reader.h"
#include "core/support/stable_hash.h"
#include "core/swarm/pso.h"
#include "core/wrappers/allowed_only.h"
#include "core/wrappers/distinct/distinct_points.h"
#include "core/wrappers/first_guess.h"
#include "core/wrappers/generational.h"
#include "core/wrappers/late_results.h"
#include "core/wrappers/patience.h"
#include "core/wrappers/repair.h"
#include "core/wrappers/repeats/repeats.h"
#include "core/wrappers/rounded_points.h"
#include "core/wrappers/stopped_results.h"
#include "core/wrappers/without_residuals.h"

namespace natgrad {
namespace {

// Raise this with any change to the Transfer of a wrapper, of the Incumbent, or of a type that many
// algorithms use. Every session is then rebuilt from its stored trials.
constexpr int kSharedStateVersion = 12;
// StateVersion is kVersionsPerSharedVersion * kSharedStateVersion + the algorithm's own version.
constexpr int kVersionsPerSharedVersion = 1'000;

// The kinds of space that an algorithm takes.
enum class Kinds : uint8_t {
  kAny,
  kOnlyTwoValued,
  kNotOnlyTwoValued,  // The algorithm moves points, and needs room between values.
};

// How an algorithm copes with rules, mixtures and conditions.
enum class RuleHandling : uint8_t {
  kRefuses,
  kOwn,       // Its factory reads Problem::allowed.
  kRepaired,  // It searches the box, inside WithRepair.
};

// How many objectives an algorithm takes.
enum class Objectives : uint8_t { kOne, kSeveral, kAny };

struct Algorithm {
  const char* name;
  // Makes the algorithm without the common wrappers. It is called only for a space that the fields
  // below allow.
  absl::StatusOr<std::unique_ptr<Optimizer>> (*make)(const Problem&, OptionReader&);
  // Raise this with any change to what the algorithm saves or prepares. It must stay below
  // kVersionsPerSharedVersion.
  int version;
  Kinds kinds = Kinds::kAny;
  int max_dimension = kMaxVariables;
  // If set, says to which spaces `max_dimension` does not apply.
  bool (*has_no_size_limit)(const Space&) = nullptr;
  bool learns_model = false;    // Whether Describe can report a LearnedModel.
  bool uses_residuals = false;  // And Outcome::pieces.
  RuleHandling rules = RuleHandling::kRefuses;
  Objectives objectives = Objectives::kOne;
};

constexpr Algorithm kAlgorithms[] = {
    {.name = "annealing",
     .make = MakeAnnealing,
     .version = 1,
     .kinds = Kinds::kOnlyTwoValued,
     .rules = RuleHandling::kOwn},
    {.name = "boolean-portfolio",
     .make = MakeBooleanPortfolio,
     .version = 1,
     .kinds = Kinds::kOnlyTwoValued,
     .max_dimension = kMaxRegressionSpins,
     .learns_model = true},
    {.name = "cma-es",
     .make = MakeCmaEs,
     .version = 1,
     .max_dimension = kMaxCmaDimension,
     .rules = RuleHandling::kOwn},
    {.name = "como-cma-es",
     .make = MakeComoCmaEs,
     .version = 1,
     .rules = RuleHandling::kOwn,
     .objectives = Objectives::kSeveral},
    {.name = "como-igo",
     .make = MakeComoIgo,
     .version = 1,
     .kinds = Kinds::kOnlyTwoValued,
     .rules = RuleHandling::kOwn,
     .objectives = Objectives::kSeveral},
    {.name = "front-portfolio",
     .make = MakeFrontPortfolio,
     .version = 1,
     .rules = RuleHandling::kOwn,
     .objectives = Objectives::kSeveral},
    {.name = "grid",
     .make = MakeGrid,
     .version = 1,
     .rules = RuleHandling::kOwn,
     .objectives = Objectives::kAny},
    {.name = "igo",
     .make = MakeIgo,
     .version = 1,
     .max_dimension = kMaxEagerDimension,
     .has_no_size_limit = IsCategorical,
     .rules = RuleHandling::kRepaired},
    {.name = "latin-hypercube",
     .make = MakeLatinHypercube,
     .version = 1,
     .rules = RuleHandling::kOwn,
     .objectives = Objectives::kAny},
    {.name = "lm-ma-es", .make = MakeLmMaEs, .version = 1, .rules = RuleHandling::kOwn},
    {.name = "lq-cma-es",
     .make = MakeLqCmaEs,
     .version = 1,
     .max_dimension = kMaxCmaDimension,
     .rules = RuleHandling::kOwn},
    {.name = "nelder-mead",
     .make = MakeNelderMead,
     .version = 1,
     .kinds = Kinds::kNotOnlyTwoValued,
     .max_dimension = kMaxSimplexDimension},
    {.name = "pso", .make = MakePso, .version = 1, .kinds = Kinds::kNotOnlyTwoValued},
    {.name = "random",
     .make = MakeRandomSearch,
     .version = 1,
     .rules = RuleHandling::kOwn,
     .objectives = Objectives::kAny},
    {.name = "real-portfolio",
     .make = MakeRealPortfolio,
     .version = 2,
     .max_dimension = kMaxCmaDimension,
     .uses_residuals = true,
     .rules = RuleHandling::kOwn},
    {.name = "riemannian-gd",
     .make = MakeRiemannianGd,
     .version = 1,
     .kinds = Kinds::kNotOnlyTwoValued},
    {.name = "sep-cma-es", .make = MakeSepCmaEs, .version = 1, .rules = RuleHandling::kOwn},
    {.name = "snes", .make = MakeSnes, .version = 1, .rules = RuleHandling::kOwn},
    {.name = "sngd",
     .make = MakeSngd,
     .version = 1,
     .kinds = Kinds::kOnlyTwoValued,
     .learns_model = true},
    {.name = "sobol",
     .make = MakeSobol,
     .version = 1,
     .rules = RuleHandling::kOwn,
     .objectives = Objectives::kAny},
    {.name = "sparse-sngd",
     .make = MakeSparseSngd,
     .version = 1,
     .kinds = Kinds::kOnlyTwoValued,
     .max_dimension = kMaxRegressionSpins,
     .learns_model = true},
    {.name = "xnes",
     .make = MakeXnes,
     .version = 1,
     .max_dimension = kMaxEagerDimension,
     .rules = RuleHandling::kOwn},
};

// Null for an unknown name.
const Algorithm* FindAlgorithm(const std::string& name) {
  const Algorithm* algorithm = std::ranges::find(kAlgorithms, name, &Algorithm::name);
  return algorithm == std::end(kAlgorithms) ? nullptr : algorithm;
}

bool IsBox(const Space& space) { return space.rules().empty() && space.conditions().empty(); }

bool TakesObjectives(const Algorithm& algorithm, int count) {
  return algorithm.objectives != (count > 1 ? Objectives::kOne : Objectives::kSeveral);
}

absl::Status CheckObjectives(const Algorithm& algorithm, int count) {
  if (TakesObjectives(algorithm, count)) return absl::OkStatus();
  if (count == 1) {
    return FieldError("algorithm", absl::StrCat(algorithm.name, " needs 2 to ", kMaxObjectives,
                                                " objectives, but there is only one; use auto"));
  }
  return FieldError(
      "algorithm",
      absl::StrCat(algorithm.name, " takes one objective, but there are ", count,
                   "; use auto, or one of ", absl::StrJoin(AlgorithmNames(count), ", ")));
}

absl::Status CheckSpace(const Algorithm& algorithm, const Space& space) {
  const auto refuse = [&](const auto&... cause) {
    return FieldError("algorithm", absl::StrCat(algorithm.name, " ", cause...));
  };
  const absl::Status two_valued = CheckBoolean(space);
  if (algorithm.kinds == Kinds::kOnlyTwoValued && !two_valued.ok()) {
    return refuse(two_valued.message());
  }
  if (algorithm.kinds == Kinds::kNotOnlyTwoValued && two_valued.ok() && space.dimension() > 0) {
    return refuse("needs a variable with more than two values");
  }
  if (algorithm.rules == RuleHandling::kRefuses && !IsBox(space)) {
    return refuse("takes no rules, mixtures or conditional parameters; use auto, or ",
                  two_valued.ok() ? "annealing" : "cma-es");
  }
  if (space.dimension() <= algorithm.max_dimension ||
      (algorithm.has_no_size_limit != nullptr && algorithm.has_no_size_limit(space))) {
    return absl::OkStatus();
  }
  return refuse("takes at most ", algorithm.max_dimension, " dimensions, but the space has ",
                space.dimension(), "; sep-cma-es and lm-ma-es take up to ", kMaxVariables);
}

// Under noise, a repeat must be of the very point that the search proposed, so rounding is the
// outer wrapper. Without noise, points must be compared as they will be evaluated, so it is the
// inner one. Allowed points are already rounded.
std::unique_ptr<Optimizer> WithRoundingAndRepeats(std::unique_ptr<Optimizer> inner,
                                                  const Problem& problem) {
  if (problem.allowed) {
    inner = WithAllowedOnly(std::move(inner), problem);
    return problem.noisy ? WithRepeats(std::move(inner), problem)
                         : WithDistinctPoints(std::move(inner), problem);
  }
  if (problem.noisy)
    return WithRoundedPoints(WithRepeats(std::move(inner), problem), problem.grids);
  return WithDistinctPoints(WithRoundedPoints(std::move(inner), problem.grids), problem);
}

}  // namespace

std::vector<std::string> AlgorithmNames(int objectives) {
  std::vector<std::string> names;
  for (const Algorithm& algorithm : kAlgorithms) {
    if (TakesObjectives(algorithm, objectives)) names.emplace_back(algorithm.name);
  }
  return names;
}

int StateVersion(const std::string& name) {
  const Algorithm* algorithm = FindAlgorithm(name);
  return algorithm == nullptr
             ? 0
             : kVersionsPerSharedVersion * kSharedStateVersion + algorithm->version;
}

std::string ResolveAlgorithm(const std::string& name, const Problem& problem) {
  if (name != "auto") return name;
  if (problem.has_several_objectives()) return "front-portfolio";
  // The Boolean learners take no rules, and Gaussian processes need fewer results than annealing.
  if (!IsBox(problem.space) && SuitsModelPhase(problem.space)) return "real-portfolio";
  for (const char* boolean : {"boolean-portfolio", "annealing"}) {
    if (CheckSpace(*FindAlgorithm(boolean), problem.space).ok()) return boolean;
  }
  if (problem.space.dimension() > kMaxLocalDimension) return "sep-cma-es";
  return "real-portfolio";
}

absl::StatusOr<AllowedPoints> AllowedPointsOf(const Problem& problem) {
  return AllowedPoints::Create(problem.space, problem.grids,
                               CombineHash(problem.seed, StableHash("rules")));
}

absl::StatusOr<std::unique_ptr<Optimizer>> MakeOptimizer(const std::string& name, Problem problem,
                                                         ResumableDesign** design) {
  const Algorithm* algorithm = FindAlgorithm(ResolveAlgorithm(name, problem));
  const int objectives = std::max<int>(problem.thresholds.size(), 1);
  if (algorithm == nullptr) {
    return FieldError("algorithm", absl::StrCat("unknown algorithm; the algorithms are auto, ",
                                                absl::StrJoin(AlgorithmNames(objectives), ", ")));
  }
  NATGRAD_RETURN_IF_ERROR(CheckObjectives(*algorithm, objectives));
  NATGRAD_RETURN_IF_ERROR(CheckSpace(*algorithm, problem.space));
  if (!IsBox(problem.space) && !problem.allowed) {
    NATGRAD_ASSIGN_OR_RETURN(problem.allowed, AllowedPointsOf(problem));
  }
  OptionReader options(problem.options);
  NATGRAD_ASSIGN_OR_RETURN(std::unique_ptr<Optimizer> optimizer, algorithm->make(problem, options));
  if (design != nullptr) *design = dynamic_cast<ResumableDesign*>(optimizer.get());
  if (algorithm->rules == RuleHandling::kRepaired) {
    optimizer = WithRepair(std::move(optimizer), problem);
  }
  if (problem.space.has_initial()) optimizer = WithFirstGuess(std::move(optimizer), problem);
  optimizer = WithRoundingAndRepeats(std::move(optimizer), problem);
  if (algorithm->learns_model) optimizer = WithCheckedModel(std::move(optimizer), problem.space);
  optimizer = WithPatience(std::move(optimizer), problem.space, options);
  // Inside the generations, since what it passes on depends on the order of the results.
  optimizer = WithStoppedResults(std::move(optimizer));
  if (problem.generational) {
    optimizer = WithGenerations(std::move(optimizer), problem.noisy);
    // A second check, since the inner one does not see the results of an unfinished generation.
    if (algorithm->learns_model) optimizer = WithCheckedModel(std::move(optimizer), problem.space);
  }
  if (!algorithm->uses_residuals) optimizer = WithoutResiduals(std::move(optimizer));
  NATGRAD_RETURN_IF_ERROR(options.Finish());
  // This guard does not rely on the wrappers inside it, and they get only canonical imports.
  return WithLateResults(WithAllowedOnly(std::move(optimizer), problem));
}

}  // namespace natgrad
