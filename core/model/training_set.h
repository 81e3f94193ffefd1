// The results that a Gaussian process is fitted to, in the form that the fit needs.
#pragma once

#include <Eigen/Core>
#include <vector>

#include "core/model/kernel.h"
#include "core/model/output_warp.h"

namespace natgrad {

// The points of the results. Several models may share them.
struct TrainingInputs {
  // `squared_distances` are from the anchor, in any metric. Pass zeros to switch the remote nugget
  // off (kernel.h).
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
