// The negative log likelihood of a Gaussian process's hyperparameters, and its derivatives.
//
// Each warped output y has an unknown constant mean and an unknown signal variance. With the mean
// integrated out and the variance at its best, the restricted likelihood of N results gives
//
//   loss = (N - 1)/2 log(y'Py) + 1/2 log det K + 1/2 log(1'inverse(K) 1) - (N - 1)/N sum log warp'
//   P    = inverse(K) - inverse(K) 1 1'inverse(K) / 1'inverse(K) 1
//
// where K is the covariance matrix and the last term is the Jacobian of the warp. See restricted
// maximum likelihood in Santner, Williams and Notz, "The Design and Analysis of Computer
// Experiments". The derivative of the loss by K is
//
//   (P - (N - 1) Py y'P / y'Py) / 2.
//
// The loss of several outputs is the mean of their losses.
#pragma once

#include <Eigen/Core>
#include <optional>

#include "core/model/kernel.h"
#include "core/model/training_set.h"

namespace natgrad {

struct LikelihoodLoss {
  double value = 0;
  // The derivatives of `value` by each hyperparameter.
  Eigen::MatrixXd by_metric;
  double by_log_trend = 0;
  double by_log_nugget = 0;
  double by_log_remote_nugget = 0;
  double by_warp_center = 0;
  double by_log_warp_width = 0;
};

// `outputs` are standardized, with a column for each output. Returns nothing if rounding makes the
// covariance singular.
std::optional<LikelihoodLoss> EvaluateLikelihood(const TrainingInputs& inputs,
                                                 const Eigen::MatrixXd& outputs,
                                                 const Hyperparameters& hyperparameters);

// The part of EvaluateLikelihood that holds for any kernel: the value and the derivatives by the
// warp. `matrix` holds the lower triangle of K, and is replaced by the loss's derivative by K.
std::optional<LikelihoodLoss> EvaluateLikelihoodOfCovariance(const Eigen::MatrixXd& outputs,
                                                             const OutputWarp& warp,
                                                             Eigen::MatrixXd& matrix);

}  // namespace natgrad
