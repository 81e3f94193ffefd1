// With g the variogram, the differences of the targets from the first one have the covariance
//
//   C(i, j) = variance * (g(i, 0) + g(j, 0) - g(i, j)) / 2.
//
// With the case to predict last, the last row of C's Cholesky factor holds the prediction's weights
// on the whitened examples, and its deviation. The unknown variance is integrated out, which turns
// the normal distribution into Student's.
#include "core/stopping/kriging.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>

namespace natgrad::stopping {
namespace {

// Tuned on bench/early_stopping.py. A power of 2 would be linear regression, and 1 a random walk.
constexpr double kVariogramPower = 1.5;
// Equal features need not have equal targets. Their difference has this share of the variance that
// an example typically has from its nearest neighbour.
constexpr double kNuggetShare = 0.3;

// Further out, the tail's probability would lose its digits.
constexpr double kGreatestDeviations = 4;

using InDoubles = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
using Student = boost::math::students_t_distribution<double, InDoubles>;

Eigen::MatrixXd Variogram(const Eigen::MatrixXd& features) {
  const int count = features.cols();
  Eigen::MatrixXd variogram = Eigen::MatrixXd::Zero(count, count);
  for (int j = 0; j < count; ++j) {
    for (int i = 0; i < j; ++i) {
      variogram(i, j) = variogram(j, i) =
          std::pow((features.col(i) - features.col(j)).squaredNorm(), kVariogramPower / 2);
    }
  }
  Eigen::VectorXd nearest(count - 1);
  for (int j = 0; j < count - 1; ++j) {
    const auto others = variogram.col(j).head(count - 1).array();
    nearest[j] = (others > 0).select(others, others.maxCoeff()).minCoeff();
  }
  const auto median = nearest.begin() + (nearest.size() - 1) / 2;
  std::nth_element(nearest.begin(), median, nearest.end());
  variogram.array() += kNuggetShare * *median;
  variogram.diagonal().setZero();
  return variogram;
}

}  // namespace

double Belief::ChanceBelow(double bound) const {
  return boost::math::cdf(Student(freedom), (bound - center) / scale);
}

double Belief::MedianAbove(double bound) const {
  const Student student(freedom);
  const double least = std::min((bound - center) / scale, kGreatestDeviations);
  const double median = boost::math::quantile(student, (1 + boost::math::cdf(student, least)) / 2);
  return least < 0 ? center + scale * median : bound + scale * (median - least);
}

std::optional<Prediction> Krige(const Examples& examples) {
  const auto& [features, levels, targets, targets_follow_levels] = examples;
  const int count = targets.size() - 1;  // Of the differences from the first example.
  const int freedom = targets_follow_levels ? count : count - 1;
  if (freedom < 1) return std::nullopt;

  const Eigen::MatrixXd variogram = Variogram(features);
  const auto from_first = variogram.col(0).tail(count + 1).replicate(1, count + 1);
  const Eigen::LLT<Eigen::MatrixXd> cholesky(
      (from_first + from_first.transpose() - variogram.bottomRightCorner(count + 1, count + 1)) /
      2);
  if (cholesky.info() != Eigen::Success) return std::nullopt;
  const Eigen::MatrixXd& factor = cholesky.matrixLLT();
  const auto whitened = [&](const Eigen::VectorXd& numbers) -> Eigen::VectorXd {
    const Eigen::VectorXd differences = numbers.segment(1, count).array() - numbers[0];
    return factor.topLeftCorner(count, count).triangularView<Eigen::Lower>().solve(differences);
  };
  const Eigen::VectorXd white_levels = whitened(levels);
  const Eigen::VectorXd white_targets = whitened(targets);
  const Eigen::VectorXd weights = factor.row(count).head(count);

  // The part of the case's level that the examples do not lead one to expect.
  const double surprise = levels[count + 1] - levels[0] - weights.dot(white_levels);
  double multiple = 1;
  double variance_share = std::pow(factor(count, count), 2);
  if (!targets_follow_levels) {
    multiple = white_levels.dot(white_targets) / white_levels.squaredNorm();
    variance_share += surprise * surprise / white_levels.squaredNorm();
  }
  const double misfit = (white_targets - multiple * white_levels).squaredNorm();
  const double scatter = (targets.array() - targets.mean()).square().sum();

  const Prediction prediction{
      .belief = {.center = targets[0] + weights.dot(white_targets) + multiple * surprise,
                 .scale = std::sqrt(variance_share * misfit / freedom),
                 .freedom = freedom},
      // The ratio of the restricted likelihoods. A fitted multiple does not get its own freedom.
      .log_evidence =
          freedom / 2.0 * std::log(scatter / misfit) +
          (std::log(count + 1.0) / 2 - factor.diagonal().head(count).array().log().sum()) *
              freedom / count};
  const bool usable = scatter > 0 && std::isfinite(prediction.belief.center) &&
                      std::isfinite(prediction.belief.scale);
  return usable ? std::optional(prediction) : std::nullopt;
}

}  // namespace natgrad::stopping
