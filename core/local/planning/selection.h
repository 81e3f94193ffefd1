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
  std::vector<const Finding*> findings;  // None is void.
  TrainingInputs inputs;
  // Offsets of the void results and the points in flight that lie among them.
  Eigen::MatrixXd voids;
  Eigen::MatrixXd pending;
};

// The usable results nearest to the anchor, nearest first. The squared distance is x' metric x.
ChosenResults SelectNearest(const Evidence& evidence, const ModelCoordinates& coordinates,
                            const Eigen::MatrixXd& metric, bool noisy);

// At most `count` results from everywhere. Of several that lie close together, only the best.
ChosenResults SelectSpread(const Evidence& evidence, const ModelCoordinates& coordinates,
                           std::span<const Finding* const> best_first, int count);

}  // namespace natgrad
