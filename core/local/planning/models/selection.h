// Which results a set of models is fitted to. The number is bounded, and so is the cost of a fit.
#pragma once

#include <Eigen/Core>
#include <optional>
#include <span>
#include <vector>

#include "core/local/planning/evidence.h"
#include "core/model/model_coordinates.h"
#include "core/model/training_set.h"

namespace natgrad {

// What a model of an objective's values is fitted to, once results have been stopped early.
struct ResultsWithGuesses {
  std::vector<const StepResult*> results;  // Each is usable, or was stopped early.
  TrainingInputs inputs;
};

struct ChosenResults {
  // The inputs of the models of the objectives' values.
  const TrainingInputs& value_inputs() const {
    return with_guesses ? with_guesses->inputs : inputs;
  }

  std::vector<const StepResult*> results;  // All are usable.
  TrainingInputs inputs;
  // The offsets of the unusable results and of the points in flight that lie among the chosen
  // results. A result that was stopped early is not among them, since it did not fail.
  Eigen::MatrixXd unusable;
  Eigen::MatrixXd pending;
  // The same choice, made among the usable results and those that were stopped early, if any were.
  std::optional<ResultsWithGuesses> with_guesses = {};
};

// The usable results nearest to the anchor, nearest first. The squared distance is x' metric x.
ChosenResults SelectNearest(const Evidence& evidence, const ModelCoordinates& coordinates,
                            const Eigen::MatrixXd& metric, bool noisy);

// The usable results nearest to any of the `centers`, nearest first. Results that are far from all
// centers count as remote (kernel.h).
ChosenResults SelectAround(const Evidence& evidence, const ModelCoordinates& coordinates,
                           const Eigen::MatrixXd& metric,
                           std::span<const StepResult* const> centers);

// At most `count` results from the whole space. Of several that lie close together, only the best
// is chosen.
ChosenResults SelectSpread(const Evidence& evidence, const ModelCoordinates& coordinates,
                           std::span<const StepResult* const> best_first, int count);

}  // namespace natgrad
