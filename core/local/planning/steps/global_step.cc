#include "core/local/planning/steps/global_step.h"

#include <cmath>
#include <optional>

#include "core/local/planning/steps/design.h"
#include "core/local/planning/steps/step_solver.h"

namespace natgrad {
namespace {

// planner.h says how the constants of this folder were chosen.
//
// The most results that the models are fitted to, and the random points that the solver rates.
constexpr int kGlobalResults = 80;
constexpr int kGlobalSamples = 60;

// Half widths of the box, where a range is 4 long. Half of the steps may go anywhere. The others
// stay in the best result's part of the space, where better basins are more frequent.
constexpr double kWholeRange = 4;
constexpr double kPartOfRange = 1.2;

// The ranges from which a step's RiskAttitude is drawn. The greatest caution is zero.
constexpr double kLeastGlobalOptimism = 1;
constexpr double kGreatestGlobalOptimism = 2.5;
constexpr double kLeastGlobalCaution = -1;

// A step this close to a fitted result would find no new basin. The distance is a root mean square
// over the coordinates.
constexpr double kKnownDistance = 0.05;

}  // namespace

Step PlanGlobalStep(const StepContext& context, std::span<const StepResult* const> best_first,
                    LearnedKernels& kernels) {
  const auto& [evidence, merit, coordinates, random, noisy, final_phase] = context;
  const ChosenResults selection = SelectSpread(evidence, coordinates, best_first, kGlobalResults);
  const OutputModels models(
      selection, merit, {.noisy = noisy, .local = false, .result_count = evidence.result_count()},
      kernels);

  Box box = Box::Around(coordinates, random.Below(2) == 0 ? kWholeRange : kPartOfRange);
  box.choice_changes = random.Uniform(1, coordinates.choices().size() + 1);
  const RiskAttitude attitude{
      .optimism = random.Uniform(kLeastGlobalOptimism, kGreatestGlobalOptimism),
      .caution = random.Uniform(kLeastGlobalCaution, 0)};
  const std::optional<Candidate> best =
      StepSolver(coordinates, models, models.objective(), evidence, random)
          .Solve(box, attitude, kGlobalSamples);

  const Eigen::MatrixXd& known = selection.value_inputs().offsets;
  const bool is_new = best && (known.colwise() - best->offset).colwise().norm().minCoeff() >
                                  kKnownDistance * std::sqrt(coordinates.dimension());
  return {is_new ? best->point : SpreadInBox(box, coordinates, evidence, random),
          Step::Purpose::kGlobal};
}

}  // namespace natgrad
