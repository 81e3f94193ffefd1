#include "core/model/training_set.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/linear/kernels.h"

namespace natgrad {
namespace {

// Avoids a division by zero when all results lie at the anchor.
constexpr double kLeastSpread = 1e-30;

}  // namespace

TrainingInputs::TrainingInputs(Eigen::MatrixXd places, const Eigen::VectorXd& squared_distances,
                               KernelShape kernel_shape)
    : offsets(std::move(places)),
      shape(kernel_shape),
      spread(std::max(offsets.norm() / std::sqrt(count()), kLeastSpread)),
      trend(TransposedProduct(offsets, offsets) / (spread * spread)),
      remote_weights(Eigen::VectorXd::Zero(count())) {
  if (const double mean = squared_distances.mean(); mean > 0) {
    remote_weights = (squared_distances / mean).array().square();
  }
}

TrainingOutputs::TrainingOutputs(const Eigen::MatrixXd& outputs) : standardized(outputs) {
  for (auto column : standardized.colwise()) {
    const OutputUnits& unit = units.emplace_back(column);
    for (double& output : column) output = unit.Apply(output);
  }
}

}  // namespace natgrad
