#include "core/model/hyperparameter_fit.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "core/linear/kernels.h"
#include "core/model/likelihood.h"
#include "core/model/smooth_solver.h"

namespace natgrad {
namespace {

// A normal prior, truncated to [least, greatest]. Loss is its negative logarithm, up to a constant.
struct Prior {
  double Loss(double x) const { return std::pow((x - mean) / deviation, 2) / 2; }
  double Slope(double x) const { return (x - mean) / (deviation * deviation); }

  double mean;
  double deviation;
  double least = 0;
  double greatest = 0;
};

// The hyperparameters besides the metric. All but the warp's center are logarithms.
enum Scalar : uint8_t { kTrend, kNugget, kRemoteNugget, kWarpCenter, kWarpWidth, kScalarCount };
using Scalars = Eigen::Array<double, kScalarCount, 1>;

// The priors and the other constants of this file are heuristics. Searches on the tuning problems
// of bench/small_budgets.py hardly changed when a prior's mean moved by one deviation, or its
// deviation by a factor of 2.
constexpr Prior kTrendPrior{.mean = 0, .deviation = 2, .least = -12, .greatest = 9};
constexpr Prior kResidualTrendPrior{.mean = 6, .deviation = 2, .least = -12, .greatest = 9};
constexpr Prior kExactNuggetPrior{.mean = -14, .deviation = 5, .least = -25, .greatest = 2};
constexpr Prior kNoisyNuggetPrior{.mean = -3, .deviation = 2, .least = -16, .greatest = 4};
constexpr Prior kRemoteNuggetPrior{.mean = -12, .deviation = 5, .least = -30, .greatest = 2};
constexpr Prior kWarpCenterPrior{.mean = 0, .deviation = 2, .least = -20, .greatest = 20};
constexpr Prior kWarpWidthPrior{.mean = 0.5, .deviation = 1.5, .least = -3, .greatest = 10};

// These two priors switch the warp off, by fixing it at a width so large that it is linear.
constexpr Prior kUnwarpedCenter{.mean = 0, .deviation = 1, .least = 0, .greatest = 0};
constexpr Prior kUnwarpedWidth{.mean = 10, .deviation = 1, .least = 10, .greatest = 10};

// The priors of log(spread / length scale): one for its mean over the coordinates, and one for each
// coordinate's difference from that mean. They are not truncated.
constexpr Prior kCommonLengthPrior{.mean = 0, .deviation = 1.5};
constexpr Prior kOwnLengthPrior{.mean = 0, .deviation = 1};

// How strongly the prior draws the metric toward a diagonal matrix. The strength grows with the
// dimension, since there are then more off-diagonal entries to overfit.
constexpr double kDiagonalPull = 3;
constexpr double kDiagonalPullPerCoordinate = 0.4;

// The loss is less curved along the logarithms of variances than along the metric, and more curved
// along the warp. The solver's unit step changes each scalar by this much.
constexpr std::array<double, kScalarCount> kScalarUnits = {3, 3, 3, 0.7, 0.7};

std::array<Prior, kScalarCount> ScalarPriors(const FitSettings& settings) {
  return {settings.residuals ? kResidualTrendPrior : kTrendPrior,
          settings.noisy ? kNoisyNuggetPrior : kExactNuggetPrior, kRemoteNuggetPrior,
          settings.warped ? kWarpCenterPrior : kUnwarpedCenter,
          settings.warped ? kWarpWidthPrior : kUnwarpedWidth};
}

// A fit changes no entry of the metric's update (see Posterior) by more than this.
constexpr double kLongestMetricStep = 2;

// A fit ends at a step shorter than this.
constexpr double kFitTolerance = 1e-3;
// Keeps a scalar's upper bound above its lower one, even where the prior fixes the scalar.
constexpr double kLeastScalarRoom = 1e-9;

// The kernel of a large group is fitted to this many of its outputs, evenly spaced.
constexpr int kMaxFittedOutputs = 16;
// The outputs of a group are far from independent, so they count as their number to this power.
constexpr double kGroupWeightPower = 0.25;

Scalars ScalarsOf(const Hyperparameters& hyperparameters) {
  return {std::log(hyperparameters.trend), std::log(hyperparameters.nugget),
          std::log(hyperparameters.remote_nugget), hyperparameters.warp.center,
          std::log(hyperparameters.warp.width)};
}

void SetScalars(const Scalars& scalars, Hyperparameters& hyperparameters) {
  hyperparameters.trend = std::exp(scalars[kTrend]);
  hyperparameters.nugget = std::exp(scalars[kNugget]);
  hyperparameters.remote_nugget = std::exp(scalars[kRemoteNugget]);
  hyperparameters.warp = {scalars[kWarpCenter], std::exp(scalars[kWarpWidth])};
}

Hyperparameters PriorMode(const TrainingInputs& inputs, const FitSettings& settings) {
  Hyperparameters hyperparameters;
  hyperparameters.metric = Eigen::MatrixXd::Identity(inputs.dimension(), inputs.dimension()) *
                           std::exp(kCommonLengthPrior.mean) / inputs.spread;
  Scalars scalars;
  std::ranges::transform(ScalarPriors(settings), scalars.begin(), &Prior::mean);
  SetScalars(scalars, hyperparameters);
  return hyperparameters;
}

Eigen::MatrixXd EvenlySpacedOutputs(const Eigen::MatrixXd& outputs) {
  const int count = std::min<int>(outputs.cols(), kMaxFittedOutputs);
  Eigen::MatrixXd chosen(outputs.rows(), count);
  for (int i = 0; i < count; ++i) {
    chosen.col(i) = outputs.col((2 * i + 1) * outputs.cols() / (2 * count));
  }
  return chosen;
}

// The negative log posterior of the hyperparameters, as a function of their change from a starting
// value. The new metric is the old one multiplied on the left by a triangular update, whose
// diagonal is given by logarithms. In these coordinates the loss is about equally curved in every
// direction, however narrow the objective's valley is.
class Posterior {
 public:
  Posterior(const TrainingInputs& inputs, const TrainingOutputs& outputs,
            const FitSettings& settings)
      : inputs_(inputs),
        outputs_(EvenlySpacedOutputs(outputs.standardized)),
        priors_(ScalarPriors(settings)),
        full_metric_(settings.full_metric),
        weight_(std::pow(outputs_.cols(), kGroupWeightPower)),
        curvature_(weight_ * (4 + inputs.count() / std::sqrt(inputs.dimension()))) {}

  double Loss(const Hyperparameters& hyperparameters) const {
    Eigen::VectorXd unused;
    return LossOfChange(hyperparameters, Eigen::VectorXd::Zero(size()), unused);
  }

  Hyperparameters Improved(const Hyperparameters& start, int evaluations) const {
    SmoothProblem problem{
        .objective = [&](const auto& x, auto& slopes) { return LossOfChange(start, x, slopes); },
        .lower = Eigen::VectorXd::Constant(size(), -kLongestMetricStep),
        .upper = Eigen::VectorXd::Constant(size(), kLongestMetricStep),
        .max_evaluations = evaluations,
        .tolerance = kFitTolerance};
    const Scalars scalars = ScalarsOf(start);
    for (int i = 0; i < kScalarCount; ++i) {
      problem.lower[i] = std::min((priors_[i].least - scalars[i]) / kScalarUnits[i], 0.0);
      problem.upper[i] =
          std::max((priors_[i].greatest - scalars[i]) / kScalarUnits[i], kLeastScalarRoom);
    }
    return Changed(start, MinimizeByLbfgs(problem, Eigen::VectorXd::Zero(size())));
  }

 private:
  // The length of a change. It holds the scalars, then the update's diagonal, then the update's
  // other entries.
  int size() const {
    const int n = inputs_.dimension();
    return kScalarCount + (full_metric_ ? n * (n + 1) / 2 : n);
  }

  Eigen::MatrixXd MetricUpdate(const Eigen::VectorXd& change) const {
    const int n = inputs_.dimension();
    Eigen::MatrixXd factor = change.segment(kScalarCount, n).array().exp().matrix().asDiagonal();
    for (int j = 1, at = kScalarCount + n; full_metric_ && j < n; at += j, ++j) {
      factor.col(j).head(j) = change.segment(at, j);
    }
    return factor;
  }

  Hyperparameters Changed(const Hyperparameters& start, const Eigen::VectorXd& change) const {
    Hyperparameters changed = start;
    Scalars scalars = ScalarsOf(start);
    for (int i = 0; i < kScalarCount; ++i) scalars[i] += kScalarUnits[i] * change[i];
    SetScalars(scalars, changed);
    changed.metric = Product(MetricUpdate(change), start.metric);
    return changed;
  }

  // Returns the negative log prior of the metric, and adds its derivative to `by_metric`. The
  // off-diagonal entries have the prior of Lewandowski, Kurowicka and Joe (2009): a power of the
  // determinant of the correlations in metric' metric.
  double MetricPrior(const Eigen::MatrixXd& metric, Eigen::MatrixXd& by_metric) const {
    const int n = inputs_.dimension();
    const double stiffness = kDiagonalPull + kDiagonalPullPerCoordinate * n;
    const Eigen::ArrayXd norms = metric.colwise().norm();
    const Eigen::ArrayXd logs = (norms * inputs_.spread).log();
    const double common = logs.mean();
    double loss = kCommonLengthPrior.Loss(common);
    for (int i = 0; i < n; ++i) {
      loss +=
          kOwnLengthPrior.Loss(logs[i] - common) + stiffness * std::log(norms[i] / metric(i, i));
      const double by_log_norm = kCommonLengthPrior.Slope(common) / n +
                                 kOwnLengthPrior.Slope(logs[i] - common) + stiffness;
      by_metric.col(i) += by_log_norm / (norms[i] * norms[i]) * metric.col(i);
      by_metric(i, i) -= stiffness / metric(i, i);
    }
    return loss;
  }

  double LossOfChange(const Hyperparameters& start, const Eigen::VectorXd& change,
                      Eigen::VectorXd& slopes) const {
    const Hyperparameters changed = Changed(start, change);
    const std::optional<LikelihoodLoss> fit = EvaluateLikelihood(inputs_, outputs_, changed);
    if (!fit) return std::numeric_limits<double>::infinity();

    Eigen::MatrixXd by_metric = weight_ * fit->by_metric;
    double loss = weight_ * fit->value + MetricPrior(changed.metric, by_metric);
    const Scalars by_scalars{fit->by_log_trend, fit->by_log_nugget, fit->by_log_remote_nugget,
                             fit->by_warp_center, fit->by_log_warp_width};
    const Scalars scalars = ScalarsOf(changed);
    slopes.resize(size());
    for (int i = 0; i < kScalarCount; ++i) {
      loss += priors_[i].Loss(scalars[i]);
      slopes[i] = kScalarUnits[i] * (weight_ * by_scalars[i] + priors_[i].Slope(scalars[i]));
    }

    const int n = inputs_.dimension();
    const Eigen::MatrixXd by_factor = Product(by_metric, start.metric.transpose());
    slopes.segment(kScalarCount, n) =
        by_factor.diagonal().array() * change.segment(kScalarCount, n).array().exp();
    for (int j = 1, at = kScalarCount + n; full_metric_ && j < n; at += j, ++j) {
      slopes.segment(at, j) = by_factor.col(j).head(j);
    }
    slopes /= curvature_;
    return loss / curvature_;
  }

  const TrainingInputs& inputs_;
  const Eigen::MatrixXd outputs_;
  const std::array<Prior, kScalarCount> priors_;
  const bool full_metric_;
  const double weight_;  // The factor on the log likelihood.
  // A rough guess at the loss's curvature. The loss is divided by it, so that the solver's first
  // step has a suitable length.
  const double curvature_;
};

}  // namespace

void CarryOver(const TrainingInputs& inputs, const TrainingOutputs& outputs,
               const FitSettings& settings, Hyperparameters& hyperparameters) {
  const OutputUnits& units = outputs.units.front();
  if (hyperparameters.metric.rows() != inputs.dimension()) {
    hyperparameters = PriorMode(inputs, settings);
  } else if (settings.warped && outputs.units.size() == 1) {
    OutputWarp& warp = hyperparameters.warp;
    const OutputUnits& old_units = hyperparameters.warped_units;
    warp.center = std::clamp(units.Apply(old_units.Undo(warp.center)), kWarpCenterPrior.least,
                             kWarpCenterPrior.greatest);
    warp.width = std::clamp(warp.width * (old_units.spread() / units.spread()),
                            std::exp(kWarpWidthPrior.least), std::exp(kWarpWidthPrior.greatest));
  }
  hyperparameters.warped_units = units;
}

// The last fit may have ended in a poor local optimum, or have been made far away. So the prior's
// mode is tried as a start too.
void FitHyperparameters(const TrainingInputs& inputs, const TrainingOutputs& outputs,
                        const FitSettings& settings, Hyperparameters& hyperparameters) {
  const Posterior posterior(inputs, outputs, settings);
  Hyperparameters fresh = PriorMode(inputs, settings);
  fresh.warped_units = hyperparameters.warped_units;
  const bool keep = posterior.Loss(hyperparameters) <= posterior.Loss(fresh);
  hyperparameters = posterior.Improved(keep ? hyperparameters : fresh, settings.evaluations);
}

}  // namespace natgrad
