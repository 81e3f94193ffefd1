#include "core/importance/model/anova_process.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include "core/linear/kernels.h"

namespace natgrad::importance {

AnovaProcess::AnovaProcess(Sites sites, const Eigen::VectorXd& values, AnovaKernel kernel)
    : sites_(std::move(sites)), kernel_(std::move(kernel)), units_(values) {
  warped_ = values.unaryExpr([&](double value) { return kernel_.warp.Apply(units_.Apply(value)); });
  const Eigen::MatrixXd covariances = kernel_.Between(sites_, sites_);
  // Rounding may call for a greater nugget. One of 1 always suffices.
  for (;; kernel_.nugget *= 10) {
    factor_ = covariances;
    factor_.diagonal().array() += kernel_.nugget;
    if (FactorInPlace(factor_) || kernel_.nugget > 1) break;
  }
  whitened_ones_ = Eigen::VectorXd::Ones(result_count());
  SolveTriangle(factor_, whitened_ones_);
  coefficients_ = warped_;
  SolveTriangle(factor_, coefficients_);
  mean_ = whitened_ones_.dot(coefficients_) / whitened_ones_.squaredNorm();
  coefficients_ -= mean_ * whitened_ones_;
  signal_variance_ = coefficients_.squaredNorm() / (result_count() - 1);
  SolveTransposedTriangle(factor_, coefficients_);
}

Eigen::ArrayXd AnovaProcess::WarpedMeans(const Eigen::MatrixXd& covariances) const {
  return mean_ + TransposedProduct(covariances, coefficients_).array();
}

// Multiplies the covariances by inverse(L). Returns the deviation that the unknown mean adds at
// each site, in units of the signal.
Eigen::VectorXd AnovaProcess::Whiten(Eigen::MatrixXd& covariances) const {
  for (int j = 0; j < covariances.cols(); ++j) SolveTriangle(factor_, covariances.col(j));
  return (1 - TransposedProduct(covariances, whitened_ones_).array()) / whitened_ones_.norm();
}

Predictions AnovaProcess::Predict(const Sites& sites) const {
  Eigen::MatrixXd covariances = kernel_.Between(sites_, sites);
  const Eigen::ArrayXd means = WarpedMeans(covariances);
  const Eigen::VectorXd of_mean = Whiten(covariances);
  Predictions predictions{Eigen::ArrayXd(sites.rows()), Eigen::ArrayXd(sites.rows())};
  for (int j = 0; j < sites.rows(); ++j) {
    const double share = 1 - covariances.col(j).squaredNorm() + of_mean[j] * of_mean[j];
    const double deviation = std::sqrt(signal_variance_ * (std::max(share, 0.0) + kernel_.nugget));
    predictions.means[j] = Unwarp(means[j]);
    predictions.deviations[j] = (Unwarp(means[j] + deviation) - Unwarp(means[j] - deviation)) / 2;
  }
  return predictions;
}

Eigen::MatrixXd AnovaProcess::Covariance(const Sites& sites) const {
  Eigen::MatrixXd covariances = kernel_.Between(sites_, sites);
  const Eigen::VectorXd slopes = WarpedMeans(covariances).unaryExpr([&](double mean) {
    return units_.spread() * kernel_.warp.UndoSlope(mean);
  });
  const Eigen::VectorXd of_mean = Whiten(covariances);
  Eigen::MatrixXd posterior =
      kernel_.Between(sites, sites) - TransposedProduct(covariances, covariances);
  for (int j = 0; j < sites.rows(); ++j) {
    posterior.col(j) += of_mean[j] * of_mean;
    posterior.col(j).array() *= signal_variance_ * slopes[j] * slopes.array();
  }
  return posterior;
}

Eigen::ArrayXXd AnovaProcess::MeansAfterMoves(const Sites& sites,
                                              std::span<const Move> moves) const {
  Eigen::ArrayXXd means(sites.rows(), 1 + moves.size());
  Eigen::ArrayXXd factors(result_count(), sites.cols());
  Eigen::ArrayXd terms;
  Eigen::ArrayXd moved;
  for (int j = 0; j < sites.rows(); ++j) {
    terms = coefficients_;
    for (int i = 0; i < sites.cols(); ++i) {
      factors.col(i) = kernel_.Factor(sites_, i, sites(j, i));
      terms *= factors.col(i);
    }
    means(j, 0) = Unwarp(mean_ + terms.sum());
    for (size_t m = 0; m < moves.size(); ++m) {
      moved = terms;
      for (int k = 0; k < moves[m].values.cols(); ++k) {
        const int i = moves[m].coordinates[k];
        const double value = moves[m].values(j, k);
        if (value != sites(j, i)) moved *= kernel_.Factor(sites_, i, value) / factors.col(i);
      }
      means(j, 1 + m) = Unwarp(mean_ + moved.sum());
    }
  }
  return means;
}

// With P as in core/model/likelihood.h, the errors of predicting a set I of the results from all
// the others are inverse(P[I, I]) coefficients[I]. So no process is conditioned again.
Eigen::ArrayXd AnovaProcess::PredictHeldOut(std::span<const HeldOutBall> balls,
                                            const SiteMetric& metric) const {
  Eigen::ArrayXd predictions =
      Eigen::ArrayXd::Constant(std::ssize(balls), std::numeric_limits<double>::infinity());
  Eigen::MatrixXd precision = factor_;
  if (!InvertFactored(precision)) return predictions;
  Eigen::VectorXd solved_ones = whitened_ones_;
  SolveTransposedTriangle(factor_, solved_ones);
  AddOuterProducts(1, -1 / whitened_ones_.squaredNorm(), solved_ones, precision);
  Symmetrize(precision);

  for (size_t k = 0; k < balls.size(); ++k) {
    const Eigen::ArrayXd distances = metric.SquaredDistances(sites_, balls[k].site);
    std::vector<int> held(1);
    distances.minCoeff(held.data());
    for (int j = 0; j < result_count(); ++j) {
      if (j != held[0] && distances[j] < balls[k].squared_radius) held.push_back(j);
    }
    if (std::ssize(held) == result_count()) continue;
    Eigen::MatrixXd block = precision(held, held);
    Eigen::MatrixXd errors = coefficients_(held);
    if (!FactorInPlace(block)) continue;
    SolveFactored(block, errors);
    predictions[k] = Unwarp(warped_[held[0]] - errors(0, 0));
  }
  return predictions;
}

}  // namespace natgrad::importance
