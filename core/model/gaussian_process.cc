#include "core/model/gaussian_process.h"

#include <algorithm>
#include <cmath>

#include "core/linear/kernels.h"

namespace natgrad {
namespace {

// Added to every variance, so that its square root has a derivative. It is at the level of rounding
// error.
constexpr double kLeastVarianceShare = 1e-15;

// Each failed Cholesky factorization multiplies the nugget by 10. After this many, the covariance
// is taken to be the identity.
constexpr int kFactorAttempts = 40;

}  // namespace

GaussianProcess::GaussianProcess(const TrainingInputs& inputs, const TrainingOutputs& outputs,
                                 const Hyperparameters& hyperparameters,
                                 const Eigen::MatrixXd& pending)
    : shape_(inputs.shape),
      metric_(hyperparameters.metric),
      trend_(hyperparameters.trend / (inputs.spread * inputs.spread)),
      nugget_(hyperparameters.nugget),
      warp_(hyperparameters.warp),
      units_(outputs.units),
      result_count_(inputs.count()),
      offsets_(inputs.dimension(), inputs.count() + pending.cols()) {
  offsets_.leftCols(result_count_) = inputs.offsets;
  offsets_.rightCols(pending.cols()) = pending;
  mapped_ = Product(metric_, offsets_);
  Factor(inputs, hyperparameters.remote_nugget);
  Condition(outputs);
}

void GaussianProcess::Factor(const TrainingInputs& inputs, double remote_nugget) {
  Eigen::MatrixXd covariance = EvaluateShapeOfPairs(shape_, mapped_).values;
  covariance += trend_ * TransposedProduct(offsets_, offsets_);
  covariance.diagonal().head(result_count_) += remote_nugget * inputs.remote_weights;
  for (int attempt = 0; attempt < kFactorAttempts; ++attempt, nugget_ *= 10) {
    factor_ = covariance;
    factor_.diagonal().array() += nugget_;
    if (FactorInPlace(factor_)) return;
  }
  factor_.setIdentity();
}

// The constant mean is the generalized least-squares estimate, 1'inverse(K) y / 1'inverse(K) 1.
// Unlike the plain average, it is not biased toward a cluster of results.
void GaussianProcess::Condition(const TrainingOutputs& outputs) {
  const Eigen::MatrixXd factor = factor_.topLeftCorner(result_count_, result_count_);
  Eigen::MatrixXd solved_ones = Eigen::MatrixXd::Ones(result_count_, 1);
  SolveFactored(factor, solved_ones);
  Eigen::MatrixXd centered =
      outputs.standardized.unaryExpr([&](double y) { return warp_.Apply(y); });
  means_ = TransposedProduct(centered, solved_ones) / solved_ones.sum();
  centered.rowwise() -= means_.transpose();
  coefficients_ = centered;
  SolveFactored(factor, coefficients_);
  const Eigen::ArrayXd misfits = centered.cwiseProduct(coefficients_).colwise().sum();
  signals_ = (misfits.abs() / std::max(result_count_ - 1, 1)).sqrt();
}

GaussianProcess::Site GaussianProcess::At(const Eigen::VectorXd& offset) const {
  Site site{.offset = offset, .mapped = Product(metric_, offset)};
  ShapeValues shape =
      EvaluateShape(shape_, (mapped_.colwise() - site.mapped).colwise().squaredNorm());
  site.covariances = shape.values.matrix() + trend_ * TransposedProduct(offsets_, offset);
  site.slopes = std::move(shape.slopes);
  return site;
}

Eigen::VectorXd GaussianProcess::Means(const Site& site) const {
  return means_ + TransposedProduct(coefficients_, site.covariances.head(result_count_));
}

Eigen::VectorXd GaussianProcess::MeanGradient(const Site& site,
                                              const Eigen::VectorXd& weights) const {
  return CovarianceGradient(site, Product(coefficients_, weights));
}

Eigen::VectorXd GaussianProcess::CovarianceGradient(const Site& site,
                                                    const Eigen::VectorXd& weights) const {
  const int count = weights.size();
  const Eigen::VectorXd pulls = weights.array() * site.slopes.head(count);
  const Eigen::VectorXd by_mapped =
      2 * (pulls.sum() * site.mapped - Product(mapped_.leftCols(count), pulls));
  return TransposedProduct(metric_, by_mapped) +
         trend_ * Product(offsets_.leftCols(count), weights);
}

double GaussianProcess::PriorVariance(const Site& site) const {
  return 1 + trend_ * site.offset.squaredNorm();
}

// Rasmussen and Williams, Algorithm 2.1: k(x, x) - v'v, where L v = k and L is the Cholesky factor.
double GaussianProcess::VarianceShare(const Site& site, Eigen::VectorXd* gradient) const {
  Eigen::VectorXd solved = site.covariances;
  SolveTriangle(factor_, solved);
  const double share = std::max(PriorVariance(site) - solved.squaredNorm(), 0.0);
  if (gradient != nullptr) {
    SolveTransposedTriangle(factor_, solved);
    *gradient = 2 * (trend_ * site.offset - CovarianceGradient(site, solved));
  }
  return share + kLeastVarianceShare;
}

double GaussianProcess::roughness(int output) const {
  return signals_[output] * std::sqrt(nugget_);
}

double GaussianProcess::Unwarp(int output, double warped) const {
  return units_[output].Undo(warp_.Undo(warped));
}

double GaussianProcess::UnwarpSlope(int output, double warped) const {
  return units_[output].spread() * warp_.UndoSlope(warped);
}

}  // namespace natgrad
