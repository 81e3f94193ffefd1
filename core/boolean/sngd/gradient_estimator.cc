#include "core/boolean/sngd/gradient_estimator.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/linear/kernels.h"

namespace natgrad {
namespace {

// These constants are heuristics with no recorded tuning.
//
// Keeps Cov(T, T) invertible when statistics agree on every sample.
constexpr double kLeastRidge = 1e-10;
// Damps the step of a statistic whose rarer value occurs in only a few samples.
constexpr double kDiagonalRidge = 0.1;
// Noise cannot be told from signal without this many samples beyond the parameters. With fewer, it
// is assumed to be kAssumedNoiseShare of the targets' variance.
constexpr int kSpareRows = 10;
constexpr double kAssumedNoiseShare = 0.1;
constexpr double kMaxNoiseShare = 0.9;

constexpr int kMaxConjugateSteps = 300;
constexpr double kConjugateTolerance = 1e-9;

// Rough estimates of work in nanoseconds (paced_job.h).
constexpr double kFactoringCost = 0.02;  // For each unit of the cube of the number of statistics.
constexpr double kElementCost = 4;

Eigen::VectorXd ToVector(std::span<const double> numbers) {
  return Eigen::Map<const Eigen::VectorXd>(numbers.data(), std::ssize(numbers));
}

std::span<const double> ToSpan(const Eigen::VectorXd& vector) {
  return {vector.data(), static_cast<size_t>(vector.size())};
}

}  // namespace

GradientEstimator::GradientEstimator(SignMatrix design, Method method, WorkMeter& meter)
    : design_(std::move(design)), method_(method), meter_(meter) {
  const int count = design_.columns();
  std::vector<double> sums;
  design_.Correlate(SignPlanes::Exactly(design_.Product({})), sums);
  means_ = ToVector(sums) / design_.rows();
  variances_ = 1 - means_.array().square();
  if (method != Method::kCovariance) return;
  meter_.Spend(count * (design_.CorrelationCost(1) + kElementCost * count));
  covariance_.resize(count, count);
  for (int i = 0; i < count; ++i) {
    design_.Correlate(SignPlanes::Exactly(design_.Product({i})), sums);
    covariance_.col(i) = ToVector(sums) / design_.rows() - means_[i] * means_;
  }
}

Eigen::VectorXd GradientEstimator::Predict(const Eigen::VectorXd& coefficients) const {
  meter_.Spend(design_.ProductCost());
  return ToVector(design_.Times(ToSpan(coefficients))).array() - means_.dot(coefficients);
}

Eigen::VectorXd GradientEstimator::Covary(const Eigen::VectorXd& numbers) const {
  meter_.Spend(design_.ProductCost());
  const Eigen::VectorXd covariances =
      (ToVector(design_.TransposeTimes(ToSpan(numbers))) - numbers.sum() * means_) / design_.rows();
  // A statistic that is the same in all samples has no covariance, only rounding error.
  return (variances_.array() > 0).select(covariances, 0);
}

Eigen::VectorXd GradientEstimator::Vanilla(std::span<const double> targets) const {
  return Covary(ToVector(targets));
}

Eigen::VectorXd GradientEstimator::SolveDiagonal(const Eigen::VectorXd& vanilla,
                                                 double ridge) const {
  return vanilla.array() / (variances_.array() + ridge);
}

Eigen::VectorXd GradientEstimator::SolveCovariance(const Eigen::VectorXd& vanilla,
                                                   double ridge) const {
  const Eigen::Index count = vanilla.size();
  Eigen::MatrixXd lower;
  do {
    meter_.Spend(count * count * (kElementCost + kFactoringCost * count));
    lower = covariance_;
    lower.diagonal().array() += std::exchange(ridge, 10 * ridge);
  } while (count > 0 && !FactorInPlace(lower));
  Eigen::VectorXd solution = vanilla;
  if (count > 0) SolveTriangle(lower, solution);
  for (Eigen::Index i = count - 1; i >= 0; --i) {
    solution[i] -= lower.col(i).tail(count - 1 - i).dot(solution.tail(count - 1 - i));
    solution[i] /= lower(i, i);
  }
  return solution;
}

// Minimizes mean(residual^2) + ridge |coefficients|^2, by conjugate gradients on the normal
// equations.
Eigen::VectorXd GradientEstimator::Regress(Eigen::VectorXd residuals, double ridge) const {
  Eigen::VectorXd coefficients = Eigen::VectorXd::Zero(design_.columns());
  Eigen::VectorXd descent = Covary(residuals);
  Eigen::VectorXd direction = descent;
  double slope = descent.squaredNorm();
  const double flat = std::max(slope, 1.0) * kConjugateTolerance * kConjugateTolerance;
  for (int step = 0; step < kMaxConjugateSteps && slope > flat && !meter_.cancelled(); ++step) {
    const Eigen::VectorXd change = Predict(direction);
    const double length =
        slope / (change.squaredNorm() / design_.rows() + ridge * direction.squaredNorm());
    coefficients += length * direction;
    residuals -= length * change;
    descent = Covary(residuals) - ridge * coefficients;
    const double last_slope = std::exchange(slope, descent.squaredNorm());
    direction = descent + slope / last_slope * direction;
  }
  return coefficients;
}

GradientEstimator::Fit GradientEstimator::Natural(std::span<const double> targets,
                                                  double ridge) const {
  ridge = std::max(ridge, kLeastRidge);
  Fit fit;
  if (method_ == Method::kRegression) {
    fit.coefficients = Regress(ToVector(targets), ridge);
  } else if (method_ == Method::kCovariance) {
    fit.coefficients = SolveCovariance(Vanilla(targets), ridge);
  } else {
    fit.coefficients = SolveDiagonal(Vanilla(targets), ridge);
  }
  fit.constant = -means_.dot(fit.coefficients);
  fit.unexplained = (ToVector(targets) - Predict(fit.coefficients)).squaredNorm() / design_.rows();
  return fit;
}

// The Bayesian choice of the ridge. If the coefficients are drawn from one normal distribution, the
// best ridge is (noise variance) / (coefficient variance * samples). The residuals of a fit without
// a ridge estimate the noise.
GradientEstimator::Fit GradientEstimator::Natural(std::span<const double> targets) const {
  if (method_ == Method::kDiagonal) return Natural(targets, kDiagonalRidge);
  const auto ridge_for = [&](double noise_share) {
    return variances_.sum() / design_.rows() * noise_share / (1 - noise_share);
  };
  const int spare_rows = design_.rows() - design_.columns() - 1;
  if (spare_rows < kSpareRows) return Natural(targets, ridge_for(kAssumedNoiseShare));
  Fit plain = Natural(targets, 0);
  const double ridge =
      ridge_for(std::min(plain.unexplained * design_.rows() / spare_rows, kMaxNoiseShare));
  if (ridge <= kLeastRidge) return plain;
  return Natural(targets, ridge);
}

}  // namespace natgrad
