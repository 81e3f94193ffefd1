// Every output is a Taylor series with random coefficients, plus noise:
//
//   y(x) = a + b'x + (terms of degree 2 to 4 in z) + remainder + noise,   z_j = x_j / length_j.
//
// The constant a and the slopes b have no prior. The higher terms are a Gaussian process with the
// kernel s^2/2! + s^3/3! + s^4/4!, where s = z'z~. The remainder is independent for each point,
// with the variance of the next term, s^5/5!. So the fit takes as much curvature as the points
// support, trusts far points less, and trusts very near ones no more than their noise allows.
//
// The outputs share the lengths and the noise, which maximize the restricted likelihood times weak
// priors. Then a and b come from generalized least squares, as for a Gaussian process with explicit
// basis functions (Rasmussen and Williams, "Gaussian Processes for Machine Learning", chapter 2).
#include "core/calibration/slopes.h"

#include <Eigen/Cholesky>
#include <Eigen/QR>
#include <algorithm>
#include <cmath>

#include "core/support/random.h"

namespace natgrad {
namespace {

using Eigen::ArrayXd;
using Eigen::ArrayXXd;
using Eigen::MatrixXd;
using Eigen::VectorXd;

// The least number of points beyond the n + 1 that a plane needs. With fewer, Student's t has no
// finite variance, and the size of the errors is unknown.
constexpr int kLeastSparePoints = 3;
// The number of random errors that are drawn. The value is not tuned: more draws make the doubt of
// a standard error more exact, and take longer.
constexpr int kErrorDraws = 24;
// Added to the diagonal of the kernel's correlation matrix, which keeps it positive definite.
constexpr double kKernelJitter = 1e-11;
// The deviation of the normal prior on each log length. A heuristic: lengths from 1/50 to 50 times
// a variable's scale are usual.
constexpr double kLogLengthDeviation = 2;
// The prior's density rises with this power of the noise's deviation. Where the points cannot tell,
// the noise is then as large as they allow, and does not drift towards zero.
constexpr double kNoisePriorPower = 0.5;
// The settings of Rprop, which are heuristics: the number of steps, the first step of a log length
// and of the log noise, the factors by which steps change, and the longest step.
constexpr int kLikelihoodSteps = 30;
constexpr double kFirstLengthStep = 0.4;
constexpr double kFirstNoiseStep = 3;
constexpr double kStepShrink = 0.5;
constexpr double kStepGrowth = 1.15;
constexpr double kLongestLogStep = 5;

// The regression for one choice of the hyperparameters: the log lengths and then the log variance
// of the noise.
struct TaylorFit {
  // Minus twice the log of the posterior density, and its gradient.
  double loss = 0;
  VectorXd gradient;
  // The constant, and below it a row of slopes for each variable.
  MatrixXd coefficients;
  // The coefficients' errors are error_root * (standard normal matrix) * misfits / sqrt(its rows).
  MatrixXd error_root;
  MatrixXd misfits;
  double noise_variance = 0;
};

std::optional<TaylorFit> FitTaylor(const MatrixXd& offsets, const MatrixXd& values,
                                   const VectorXd& logs) {
  const Eigen::Index points = offsets.rows();
  const Eigen::Index variables = offsets.cols();
  const Eigen::Index terms = variables + 1;
  const Eigen::Index spare = points - terms;
  const VectorXd log_lengths = logs.head(variables);
  const double noise = std::exp(logs[variables]);

  const MatrixXd z = offsets * (-log_lengths).array().exp().matrix().asDiagonal();
  const ArrayXXd s = z * z.transpose();
  const ArrayXd squares = z.rowwise().squaredNorm();
  MatrixXd kernel = s.square() * (1.0 / 2 + s * (1.0 / 6 + s / 24));
  MatrixXd kernel_slope = s * (1 + s * (1.0 / 2 + s / 6));
  kernel.diagonal().array() += squares.pow(5) / 120 + noise;
  kernel_slope.diagonal().array() += squares.pow(4) / 24;

  // The variances span dozens of powers of ten, so the correlation matrix is factored.
  const VectorXd weights = kernel.diagonal().array().rsqrt();
  MatrixXd correlations = weights.asDiagonal() * kernel * weights.asDiagonal();
  correlations.diagonal().array() += kKernelJitter;
  const Eigen::LLT<MatrixXd> factor(correlations);
  if (factor.info() != Eigen::Success) return std::nullopt;
  MatrixXd whitening = factor.matrixL().solve(MatrixXd(weights.asDiagonal()));

  MatrixXd design(points, terms);
  design << VectorXd::Ones(points), offsets;
  const Eigen::HouseholderQR<MatrixXd> qr(whitening * design);
  whitening.applyOnTheLeft(qr.householderQ().transpose());
  const MatrixXd rotated = whitening * values;

  TaylorFit fit;
  fit.error_root = qr.matrixQR().topRows(terms).triangularView<Eigen::Upper>().solve(
      MatrixXd::Identity(terms, terms));
  fit.coefficients = fit.error_root * rotated.topRows(terms);
  fit.misfits = rotated.bottomRows(spare);
  const double freedom = spare - kNoisePriorPower;
  const double amplitude = std::max(fit.misfits.squaredNorm() / freedom, 1e-200);
  fit.noise_variance = amplitude * noise;
  fit.loss = freedom * std::log(amplitude) - kNoisePriorPower * logs[variables] +
             2 * (factor.matrixLLT().diagonal().array() / weights.array()).log().sum() +
             2 * qr.matrixQR().diagonal().array().abs().log().sum() +
             (log_lengths / kLogLengthDeviation).squaredNorm();

  // The derivative of the loss by each entry of the kernel.
  const MatrixXd contrasts = whitening.bottomRows(spare);
  const MatrixXd surprise =
      MatrixXd::Identity(spare, spare) - fit.misfits * fit.misfits.transpose() / amplitude;
  const MatrixXd by_entry = contrasts.transpose() * surprise * contrasts;
  const MatrixXd pulls = by_entry.cwiseProduct(kernel_slope) * z;
  fit.gradient.resize(terms);
  fit.gradient << 2 * (log_lengths / (kLogLengthDeviation * kLogLengthDeviation) -
                       pulls.cwiseProduct(z).colwise().sum().transpose()),
      noise * by_entry.trace() - kNoisePriorPower;
  if (!std::isfinite(fit.loss) || !fit.coefficients.allFinite()) return std::nullopt;
  return fit;
}

// Minimizes the loss by Riedmiller and Braun's Rprop (1993). That method uses only the signs of the
// gradient, which suits a loss that is far from quadratic in the noise. At the start, the noise is
// as large as the quadratic terms at the squared distance `square`.
std::optional<TaylorFit> ImprovedFit(const MatrixXd& offsets, const MatrixXd& values,
                                     double square) {
  const Eigen::Index variables = offsets.cols();
  VectorXd logs = VectorXd::Zero(variables + 1);
  logs[variables] = 2 * std::log(std::max(square, 1e-24));
  ArrayXd steps = ArrayXd::Constant(variables + 1, kFirstLengthStep);
  steps[variables] = kFirstNoiseStep;
  ArrayXd last_signs = ArrayXd::Zero(variables + 1);

  std::optional<TaylorFit> best;
  for (int step = 0; step < kLikelihoodSteps; ++step) {
    std::optional<TaylorFit> fit = FitTaylor(offsets, values, logs);
    if (!fit) break;
    const ArrayXd signs = fit->gradient.array().sign();
    if (!best || fit->loss < best->loss) best = std::move(fit);
    steps = (signs * last_signs < 0)
                .select(kStepShrink * steps, kStepGrowth * steps)
                .min(kLongestLogStep);
    last_signs = signs;
    logs -= (signs * steps).matrix();
  }
  return best;
}

// The loss has a plateau where all misfit is explained as noise, so a second start assumes little
// noise.
std::optional<TaylorFit> MostLikelyFit(const MatrixXd& offsets, const MatrixXd& values) {
  VectorXd squares = offsets.rowwise().squaredNorm();
  std::ranges::sort(squares);
  std::optional<TaylorFit> noisy = ImprovedFit(offsets, values, squares[squares.size() / 2]);
  std::optional<TaylorFit> quiet = ImprovedFit(offsets, values, squares[1 + squares.size() / 10]);
  return !quiet || (noisy && noisy->loss < quiet->loss) ? noisy : quiet;
}

}  // namespace

std::optional<Slopes> EstimateSlopes(const MatrixXd& offsets, const MatrixXd& values) {
  const Eigen::Index variables = offsets.cols();
  const Eigen::Index spare = offsets.rows() - variables - 1;
  if (spare < kLeastSparePoints) return std::nullopt;
  const std::optional<TaylorFit> fit = MostLikelyFit(offsets, values);
  if (!fit) return std::nullopt;

  Slopes slopes{.estimate = {.value = fit->coefficients.row(0).transpose(),
                             .jacobian = fit->coefficients.bottomRows(variables).transpose()},
                .roughness = std::sqrt(fit->noise_variance)};
  Random random(0);
  MatrixXd normal(variables + 1, spare);
  for (int draw = 0; draw < kErrorDraws; ++draw) {
    random.FillNormal({normal.data(), static_cast<size_t>(normal.size())});
    // The variance is that of Student's t, since the size of the errors is an estimate too.
    const MatrixXd error = fit->error_root * normal * fit->misfits / std::sqrt(spare - 2.0);
    slopes.errors.emplace_back(error.bottomRows(variables).transpose());
  }
  return slopes;
}

}  // namespace natgrad
