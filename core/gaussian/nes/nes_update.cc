#include "core/gaussian/nes/nes_update.h"

#include <algorithm>
#include <cmath>

#include "core/linear/kernels.h"

namespace natgrad {
namespace {

// The default learning rates for the covariance in n dimensions, from Wierstra et al.
double DefaultXnesRate(int n) { return 0.6 * (3 + std::log(n)) / (n * std::sqrt(n)); }
double DefaultSnesRate(int n) { return 0.2 * (3 + std::log(n)) / std::sqrt(n); }

// The papers' fitness shaping: w_i = max(0, ln(lambda / 2 + 1) - ln i), scaled to sum to 1.
std::vector<double> NesWeights(int population) {
  std::vector<double> weights(population);
  double sum = 0;
  for (int i = 0; i < population; ++i) {
    weights[i] = std::max(0.0, std::log((population / 2.0 + 1) / (i + 1)));
    sum += weights[i];
  }
  for (double& weight : weights) weight /= sum;
  return weights;
}

}  // namespace

// The utilities are u_i = w_i - 1 / lambda. Subtracting that baseline lowers the variance of the
// gradient. It adds no bias only for samples of the current distribution, so it is not subtracted
// for injected ones.
template <typename Normal>
void NesUpdate::MoveMean(std::span<ScoredSample> ranked, Normal& gaussian) {
  selection_.Weigh(NesWeights(ranked.size()), ranked);
  selection_.Recombine(gaussian, ranked);
  utilities_.assign(selection_.mean_weights().begin(), selection_.mean_weights().end());
  Eigen::VectorXd step = selection_.step();
  const double baseline = 1.0 / ranked.size();
  for (int i = 0; i < ranked.size(); ++i) {
    if (ranked[i].injected) continue;
    utilities_[i] -= baseline;
    step -= baseline * ranked[i].sample.step();
  }
  gaussian.Move(step);
}

// The published rates assume the default population. The gradient's standard error falls with the
// square root of the population, so the rate here grows by that factor, up to 1.
double NesUpdate::Rate(double published) const {
  const double growth = static_cast<double>(utilities_.size()) / DefaultPopulation(dimension_);
  return rate_.value_or(std::min(1.0, published * std::sqrt(growth)));
}

void NesUpdate::Apply(std::span<ScoredSample> ranked, Gaussian& gaussian) {
  MoveMean(ranked, gaussian);
  const int n = dimension_;
  Eigen::MatrixXd gradient = Eigen::MatrixXd::Zero(n, n);
  for (int i = 0; i < ranked.size(); ++i) {
    if (utilities_[i] == 0) continue;
    const auto z = ranked[i].sample.whitened();
    gradient += (utilities_[i] * z).lazyProduct(z.transpose());
    gradient.diagonal().array() -= utilities_[i];
  }
  gradient *= Rate(DefaultXnesRate(n));

  // From here on `gradient` holds its eigenvectors. The mean eigenvalue goes into the step size and
  // the rest into C, which keeps the determinant of C at 1.
  const Eigen::VectorXd exponents = DiagonalizeInPlace(gradient);
  const double growth = exponents.mean();
  gaussian.ScaleStepSize(std::exp(growth / 2));
  LazyCovariance& covariance = gaussian.covariance();
  Eigen::MatrixXd axes;
  covariance.Multiply(gradient, axes);
  covariance.Decay(0);
  for (int i = 0; i < n; ++i) covariance.Add(std::exp(exponents[i] - growth), axes.col(i));
  gaussian.Refactor();
}

void NesUpdate::Apply(std::span<ScoredSample> ranked, SeparableGaussian& gaussian) {
  MoveMean(ranked, gaussian);
  Eigen::ArrayXd gradient = Eigen::ArrayXd::Zero(dimension_);
  for (int i = 0; i < ranked.size(); ++i) {
    if (utilities_[i] == 0) continue;
    gradient += utilities_[i] * (ranked[i].sample.whitened().array().square() - 1);
  }
  gradient *= Rate(DefaultSnesRate(dimension_)) / 2;
  // An injected step can lie along one coordinate, where z^2 is then near n, so growth is capped.
  gradient = gradient.min(kMaxLogGrowth);
  const double growth = gradient.mean();
  gaussian.ScaleStepSize(std::exp(growth));
  gaussian.Stretch((gradient - growth).exp());
}

}  // namespace natgrad
