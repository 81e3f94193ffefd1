// The posterior of a Gaussian process with an ANOVA kernel and an unknown constant mean. The
// process models the warped values, but everything that it returns is in the values' own units: a
// "mean" is the posterior mean mapped back through the warp.
#pragma once

#include <Eigen/Core>
#include <span>

#include "core/importance/model/anova_kernel.h"
#include "core/importance/model/surrogate.h"

namespace natgrad::importance {

// A result to be predicted from those alone that lie at least a distance away from it.
struct HeldOutBall {
  Eigen::RowVectorXd site;  // One of the process's own sites.
  double squared_radius = 0;
};

class AnovaProcess final : public Surrogate {
 public:
  AnovaProcess(Sites sites, const Eigen::VectorXd& values, AnovaKernel kernel);

  int result_count() const override { return sites_.rows(); }
  Predictions Predict(const Sites& sites) const override;

  // The posterior covariance of the function, with the warp linearized.
  Eigen::MatrixXd Covariance(const Sites& sites) const override;

  // A move costs time only for the coordinates that it changes.
  Eigen::ArrayXXd MeansAfterMoves(const Sites& sites, std::span<const Move> moves) const override;

  // The prediction for each ball's result, with the kernel as it is. It is infinite if too few
  // results lie outside the ball.
  Eigen::ArrayXd PredictHeldOut(std::span<const HeldOutBall> balls, const SiteMetric& metric) const;

 private:
  double Unwarp(double warped) const { return units_.Undo(kernel_.warp.Undo(warped)); }
  Eigen::ArrayXd WarpedMeans(const Eigen::MatrixXd& covariances) const;
  Eigen::VectorXd Whiten(Eigen::MatrixXd& covariances) const;

  Sites sites_;
  AnovaKernel kernel_;
  OutputUnits units_;
  Eigen::VectorXd warped_;
  Eigen::MatrixXd factor_;         // The Cholesky factor L of the results' covariance K.
  Eigen::VectorXd whitened_ones_;  // inverse(L) 1
  Eigen::VectorXd coefficients_;   // inverse(K) (warped - mean)
  double mean_ = 0;
  double signal_variance_ = 0;
};

}  // namespace natgrad::importance
