// The posterior of a Gaussian process for a group of outputs that share one kernel (kernel.h).
// Means and deviations are those of the warped outputs.
#pragma once

#include <Eigen/Core>
#include <vector>

#include "core/model/kernel.h"
#include "core/model/training_set.h"

namespace natgrad {

class GaussianProcess {
 public:
  // `pending` has a column for each point in flight. Those lower the deviations as their results
  // will, and leave the means alone.
  GaussianProcess(const TrainingInputs& inputs, const TrainingOutputs& outputs,
                  const Hyperparameters& hyperparameters, const Eigen::MatrixXd& pending);

  // What the predictions at one offset share.
  struct Site {
    Eigen::VectorXd offset;
    Eigen::VectorXd mapped;       // By the metric.
    Eigen::VectorXd covariances;  // With the results, and then with the points in flight.
    Eigen::ArrayXd slopes;        // Of the kernel's shape.
  };

  Site At(const Eigen::VectorXd& offset) const;

  Eigen::VectorXd Means(const Site& site) const;

  // The gradient of the sum of weights[j] * mean[j].
  Eigen::VectorXd MeanGradient(const Site& site, const Eigen::VectorXd& weights) const;

  // An output's variance is this times the square of its signal. `gradient` may be null.
  double VarianceShare(const Site& site, Eigen::VectorXd* gradient) const;
  double signal(int output) const { return signals_[output]; }

  // The deviation of a result from the smooth output.
  double roughness(int output) const;

  // From a warped output to the simulator's, and the derivative of that.
  double Unwarp(int output, double warped) const;
  double UnwarpSlope(int output, double warped) const;

 private:
  void Factor(const TrainingInputs& inputs, double remote_nugget);
  void Condition(const TrainingOutputs& outputs);
  double PriorVariance(const Site& site) const;

  // The gradient of the sum of weights[i] * covariances[i].
  Eigen::VectorXd CovarianceGradient(const Site& site, const Eigen::VectorXd& weights) const;

  KernelShape shape_;
  Eigen::MatrixXd metric_;
  double trend_;  // Divided by spread^2.
  double nugget_;
  OutputWarp warp_;
  std::vector<OutputUnits> units_;

  // The results, and then the points in flight.
  int result_count_;
  Eigen::MatrixXd offsets_;
  Eigen::MatrixXd mapped_;
  Eigen::MatrixXd factor_;  // Cholesky's, of their covariance.

  // For each output.
  Eigen::VectorXd means_;
  Eigen::VectorXd signals_;
  Eigen::MatrixXd coefficients_;  // inverse(K) (y - mean), a column for each.
};

}  // namespace natgrad
