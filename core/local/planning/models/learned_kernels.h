// The hyperparameters of a set of models, which carry over from one step to the next.
#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <map>

#include "core/model/kernel.h"
#include "core/support/archive.h"

namespace natgrad {

struct LearnedKernel {
  void Transfer(Archive& archive) { archive(hyperparameters, results_at_fit); }

  Hyperparameters hyperparameters;
  int64_t results_at_fit = 0;  // Zero before the first fit.
};

struct LearnedKernels {
  // The sum of the metrics of the objective and the constraints, scaled to a mean weight of about
  // 1. It decides which results are near the anchor: the squared distance is x' metric x.
  Eigen::MatrixXd JointMetric(int dimension) const;

  void Transfer(Archive& archive) {
    archive(objective, sketch_error, failure, constraints, pieces, other_values);
  }

  LearnedKernel objective;
  LearnedKernel sketch_error;
  LearnedKernel failure;
  // Those of the constraints and of the objective's pieces that were modelled last, by position.
  std::map<int, LearnedKernel> constraints;
  std::map<int, LearnedKernel> pieces;
  std::map<int, LearnedKernel> other_values;
};

}  // namespace natgrad
