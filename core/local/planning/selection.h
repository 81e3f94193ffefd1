// Which results a set of models is fitted to. The number is bounded, and so is the cost of a fit.
#pragma once

#include <Eigen/Core>
#include <span>
#include <vector>

#include "core/local/planning/evidence.h"
#include "core/model/model_coordinates.h"
#include "core/model/training_set.h"

namespace natgrad {

struct Selection {
  std::vector<const Finding*> findings;  // None is void.
  TrainingInputs inputs;
  // Offsets of the void results and the points in flight that lie among them.
  Eigen::MatrixXd voids;
  Eigen::MatrixXd pending;
};

// The `count` usable results nearest to the anchor, where the squared distance is x' metric x.
Selection SelectNearest(const Evidence& evidence, const ModelCoordinates& coordinates,
                        const Eigen::MatrixXd& metric, int count);

// At most `count` results from everywhere. Of several that lie close together, only the best.
Selection SelectSpread(const Evidence& evidence, const ModelCoordinates& coordinates,
                       std::span<const Finding* const> best_first, int count);

}  // namespace natgrad
