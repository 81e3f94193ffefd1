#pragma once

#include <Eigen/Core>
#include <vector>

#include "core/model/kernel.h"
#include "core/model/output_warp.h"

namespace natgrad {

// The places of the results that a model is fitted to. Several models may share them.
struct TrainingInputs {
  // `squared_distances` are from the anchor, in any metric. Zeros mean that no result is remote.
  TrainingInputs(Eigen::MatrixXd places, const Eigen::VectorXd& squared_distances,
                 KernelShape kernel_shape);

  int count() const { return offsets.cols(); }
  int dimension() const { return offsets.rows(); }

  Eigen::MatrixXd offsets;  // From the anchor, a column for each result.
  KernelShape shape;
  double spread;                   // The offsets' root mean square length.
  Eigen::MatrixXd trend;           // The kernel's x.x' / spread^2.
  Eigen::VectorXd remote_weights;  // The kernel's factor on remote_nugget.
};

// The outputs that share one kernel.
struct TrainingOutputs {
  // A row for each result, and a column for each output.
  explicit TrainingOutputs(const Eigen::MatrixXd& outputs);

  std::vector<OutputUnits> units;
  Eigen::MatrixXd standardized;
};

}  // namespace natgrad
