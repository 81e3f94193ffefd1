// The gradients of E[f] in the natural parameters of a family with statistics T, from samples:
//
//   vanilla = Cov(f, T)        natural = (Cov(T, T) + ridge I)^-1 Cov(f, T)
//
// The natural gradient is also the ridge regression of f on T and a constant: Theorem 2 of L.
// Malagò's lecture "Applications of Information Geometry to Combinatorial Optimization"
// (Copenhagen, 2014).
#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/boolean/regression/sign_matrix.h"
#include "core/support/paced_job.h"

namespace natgrad {

// The most statistics for Method::kCovariance. Cov(T, T) then takes 32 MB.
inline constexpr int kMaxCovarianceStatistics = 2'000;

class GradientEstimator {
 public:
  enum class Method : uint8_t {
    kDiagonal,    // Treats the statistics as uncorrelated.
    kCovariance,  // Forms Cov(T, T) and factors it.
    kRegression,  // Least squares by conjugate gradients, without forming Cov(T, T).
  };

  struct Fit {
    double constant = 0;
    Eigen::VectorXd coefficients;
    double unexplained = 0;  // The mean square of the residuals.
  };

  // `design` has a row for each sample and a column for each statistic. `meter` must outlive the
  // estimator.
  GradientEstimator(SignMatrix design, Method method, WorkMeter& meter);

  // The targets have mean 0 and variance 1 or 0.
  Eigen::VectorXd Vanilla(std::span<const double> targets) const;
  Fit Natural(std::span<const double> targets, double ridge) const;

  // Like the above, with the ridge that suits the number of samples and the noise in them.
  Fit Natural(std::span<const double> targets) const;

 private:
  // A v and A' v / rows, where A is the design with its columns centered.
  Eigen::VectorXd Predict(const Eigen::VectorXd& coefficients) const;
  Eigen::VectorXd Covary(const Eigen::VectorXd& numbers) const;

  Eigen::VectorXd SolveDiagonal(const Eigen::VectorXd& vanilla, double ridge) const;
  Eigen::VectorXd SolveCovariance(const Eigen::VectorXd& vanilla, double ridge) const;
  Eigen::VectorXd Regress(Eigen::VectorXd residuals, double ridge) const;

  SignMatrix design_;
  Method method_;
  WorkMeter& meter_;
  Eigen::VectorXd means_;
  Eigen::VectorXd variances_;
  Eigen::MatrixXd covariance_;  // Filled only for Method::kCovariance.
};

}  // namespace natgrad
