#include "core/local/planning/models/learned_kernels.h"

#include "core/linear/kernels.h"

namespace natgrad {
namespace {

// Added to the weight of every direction, in case a model wrongly finds that direction irrelevant.
// The mean weight is 1.
constexpr double kLeastWeight = 0.01;

}  // namespace

Eigen::MatrixXd LearnedKernels::JointMetric(int dimension) const {
  Eigen::MatrixXd joint = Eigen::MatrixXd::Zero(dimension, dimension);
  const auto add = [&](const LearnedKernel& kernel) {
    const Eigen::MatrixXd& metric = kernel.hyperparameters.metric;
    if (metric.rows() == dimension) joint += TransposedProduct(metric, metric);
  };
  add(objective);
  for (const auto& [position, kernel] : constraints) add(kernel);
  for (const auto& [position, kernel] : pieces) add(kernel);
  for (const auto& [position, kernel] : other_values) add(kernel);
  if (!(joint.trace() > 0 && joint.allFinite())) return joint.setIdentity();
  joint *= dimension / joint.trace();
  joint.diagonal().array() += kLeastWeight;
  return joint;
}

}  // namespace natgrad
