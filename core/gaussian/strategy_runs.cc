#include "core/gaussian/strategy_runs.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "core/gaussian/encoding/choice_probabilities.h"
#include "core/gaussian/restart_schedule.h"
#include "core/gaussian/run/gaussian_run.h"
#include "core/gaussian/selection.h"
#include "core/wrappers/repair.h"

namespace natgrad {
namespace {

// Limits on the population, and on the population times the dimension. At the second limit, the
// samples of a generation take 240 MB.
constexpr int kMaxSamples = 10'000;
constexpr int kMaxGenerationCoordinates = 10'000'000;

absl::Status CheckChoices(const StrategyPlan& plan, const Space& space) {
  const int count = ChoiceProbabilities::OptionCount(space);
  if (count <= kMaxChoiceOptions) return absl::OkStatus();
  return FieldError("algorithm",
                    absl::StrCat(plan.algorithm, " takes at most ", kMaxChoiceOptions,
                                 " options over all choices, but the space has ", count));
}

RestartSchedule ReadRestartSchedule(OptionReader& options) {
  const auto name = options.OneOf("restart_schedule", {"ipop", "bipop", "constant"});
  if (name == "bipop") return RestartSchedule::kBipop;
  return name == "constant" ? RestartSchedule::kConstant : RestartSchedule::kIpop;
}

int MaxPopulation(const Space& space) {
  return std::min(kMaxSamples, kMaxGenerationCoordinates / std::max(space.dimension(), 1));
}

}  // namespace

absl::StatusOr<RunSettings> ReadRunSettings(const StrategyPlan& plan, const Space& space,
                                            OptionReader& options) {
  NATGRAD_RETURN_IF_ERROR(CheckChoices(plan, space));
  const int dimension = std::max(space.dimension(), 1);
  const int max_population = MaxPopulation(space);
  const int population =
      std::min(plan.population.value_or(DefaultPopulation(dimension)), max_population);
  return RunSettings{.algorithm = plan.algorithm,
                     .make_strategy = plan.make_strategy,
                     .population = static_cast<int>(
                         options.WholeNumber("population", 2, max_population).value_or(population)),
                     .step_size = options.Number("step_size", 1e-12, 1e6).value_or(1),
                     .late_counts_as_fresh = plan.late_counts_as_fresh};
}

absl::StatusOr<RunFactory> StrategyRuns(const StrategyPlan& plan, const Problem& problem,
                                        OptionReader& options) {
  NATGRAD_ASSIGN_OR_RETURN(const RunSettings first, ReadRunSettings(plan, problem.space, options));
  const int max_population = MaxPopulation(problem.space);
  const RestartSchedule schedule = ReadRestartSchedule(options);

  return [first, schedule, max_population, problem](int restart, uint64_t seed) {
    const RunSize size = ScheduledRun(schedule, {first.population, first.step_size}, max_population,
                                      restart, problem.seed);
    RunSettings settings = first;
    settings.population = size.population;
    settings.step_size = size.step_size;
    settings.random_start = restart > 0;
    return WithRepair(MakeGaussianRun(problem, std::move(settings), seed), problem);
  };
}

absl::StatusOr<std::unique_ptr<Optimizer>> MakeWithRestarts(const StrategyPlan& plan,
                                                            const Problem& problem,
                                                            OptionReader& options) {
  NATGRAD_ASSIGN_OR_RETURN(RunFactory make_run, StrategyRuns(plan, problem, options));
  return WithRestarts(std::move(make_run), problem.seed, options);
}

}  // namespace natgrad
