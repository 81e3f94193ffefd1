// The posterior of a Gaussian process for a group of outputs that share one kernel (kernel.h).
// Means and standard deviations are those of the warped outputs (output_warp.h).
//
// "Rasmussen and Williams" in this folder is their "Gaussian Processes for Machine Learning"
// (2006). The predictions here follow its Algorithm 2.1, with an estimated constant mean.
#pragma once

#include <Eigen/Core>
#include <vector>

#include "core/model/kernel.h"
#include "core/model/training_set.h"

namespace natgrad {

class GaussianProcess {
 public:
  // `pending` has a column for each point in flight. Those points lower the predicted variance as
  // their results will, and do not change the predicted means.
  GaussianProcess(const TrainingInputs& inputs, const TrainingOutputs& outputs,
                  const Hyperparameters& hyperparameters, const Eigen::MatrixXd& pending);

  // The kernel evaluated between one query point and the training points. The predictions at that
  // point all start from it.
  struct Site {
    Eigen::VectorXd offset;
    Eigen::VectorXd mapped;       // The offset multiplied by the metric.
    Eigen::VectorXd covariances;  // With the results, and then with the points in flight.
    Eigen::ArrayXd slopes;        // The derivatives of the kernel's shape by the squared distance.
  };

  Site At(const Eigen::VectorXd& offset) const;

  // The predictive mean of each output.
  Eigen::VectorXd Means(const Site& site) const;

  // The gradient of the sum of weights[j] * mean[j].
  Eigen::VectorXd MeanGradient(const Site& site, const Eigen::VectorXd& weights) const;

  // The predictive variance of an output is this share times signal(output)^2. `gradient` may be
  // null.
  double VarianceShare(const Site& site, Eigen::VectorXd* gradient) const;
  // The output's prior standard deviation.
  double signal(int output) const { return signals_[output]; }

  // The standard deviation of a result around the smooth output, which the nugget models.
  double roughness(int output) const;

  // Unwarp maps a warped output back to the simulator's units. Warp is its inverse, and UnwarpSlope
  // its derivative.
  double Warp(int output, double value) const { return warp_.Apply(units_[output].Apply(value)); }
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
  double trend_;  // The trend's variance, already divided by spread^2.
  double nugget_;
  OutputWarp warp_;
  std::vector<OutputUnits> units_;

  // The matrices below cover the results first, and then the points in flight.
  int result_count_;
  Eigen::MatrixXd offsets_;
  Eigen::MatrixXd mapped_;
  Eigen::MatrixXd factor_;  // The Cholesky factor of the covariance matrix K.

  // The constant mean and the prior standard deviation of each output.
  Eigen::VectorXd means_;
  Eigen::VectorXd signals_;
  Eigen::MatrixXd coefficients_;  // inverse(K) (y - mean), a column for each output.
};

}  // namespace natgrad
