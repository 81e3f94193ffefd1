// Which results a set of models is fitted to. The number is bounded, and so is the cost of a fit.
#pragma once

#include <Eigen/Core>
#include <span>
#include <vector>

#include "core/local/planning/evidence.h"
#include "core/model/model_coordinates.h"
#include "core/model/training_set.h"

namespace natgrad {

struct ChosenResults {
  std::vector<const StepResult*> results;  // All are usable.
  TrainingInputs inputs;
  // The offsets of the unusable results and of the points in flight that lie among the chosen
  // results.
  Eigen::MatrixXd unusable;
  Eigen::MatrixXd pending;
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
