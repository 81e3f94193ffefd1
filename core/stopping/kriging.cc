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
// Equal features need not have equal targets. Their difference has this multiple of the variance
// that an example typically has from its nearest neighbour.
constexpr double kNugget = 1;

// Keeps the fit defined when two trends are proportional, or one is constant.
constexpr double kRidge = 1e-9;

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
  variogram.array() += kNugget * *median;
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
  const auto& [features, baselines, trends, targets] = examples;
  const int count = targets.size() - 1;  // Of the differences from the first example.
  const int freedom = count - trends.rows();
  if (freedom < 1) return std::nullopt;

  const Eigen::MatrixXd variogram = Variogram(features);
  const Eigen::MatrixXd from_first = variogram.col(0).tail(count + 1).replicate(1, count + 1);
  const Eigen::LLT<Eigen::MatrixXd> cholesky(
      (from_first + from_first.transpose() - variogram.bottomRightCorner(count + 1, count + 1)) /
      2);
  if (cholesky.info() != Eigen::Success) return std::nullopt;
  const Eigen::MatrixXd& factor = cholesky.matrixLLT();
  const auto whitened = [&](const Eigen::RowVectorXd& numbers) -> Eigen::VectorXd {
    const Eigen::VectorXd differences = numbers.segment(1, count).array() - numbers[0];
    return factor.topLeftCorner(count, count).triangularView<Eigen::Lower>().solve(differences);
  };
  const Eigen::VectorXd weights = factor.row(count).head(count);

  Eigen::VectorXd unexplained = whitened(targets - baselines.head(count + 1));
  double center = baselines[count + 1] + (targets[0] - baselines[0]) + weights.dot(unexplained);
  double variance_share = std::pow(factor(count, count), 2);

  // Generalized least squares. A trend's surprise is the part of its value in the case to predict
  // that the examples do not lead one to expect.
  if (trends.rows() > 0) {
    Eigen::MatrixXd white_trends(count, trends.rows());
    for (int k = 0; k < trends.rows(); ++k) white_trends.col(k) = whitened(trends.row(k));
    const Eigen::VectorXd surprises =
        trends.col(count + 1) - trends.col(0) - white_trends.transpose() * weights;
    Eigen::MatrixXd information = white_trends.transpose() * white_trends;
    information.diagonal().array() += kRidge * information.trace();
    const Eigen::LLT<Eigen::MatrixXd> normal_equations(information);
    if (normal_equations.info() != Eigen::Success) return std::nullopt;
    const Eigen::VectorXd multiples =
        normal_equations.solve(white_trends.transpose() * unexplained);
    unexplained -= white_trends * multiples;
    center += surprises.dot(multiples);
    variance_share += surprises.dot(normal_equations.solve(surprises));
  }

  const double misfit = unexplained.squaredNorm();
  const double scatter = (targets.array() - targets.mean()).square().sum();
  const double scale = std::sqrt(variance_share * misfit / freedom);
  if (!(scatter > 0) || !std::isfinite(center) || !std::isfinite(scale)) return std::nullopt;
  // The logarithm of the ratio of the two restricted likelihoods, for each degree of freedom.
  const double evidence =
      std::log(scatter / count / (misfit / freedom)) / 2 +
      (std::log(count + 1.0) / 2 - factor.diagonal().head(count).array().log().sum()) / count;
  return Prediction{.belief = {center, scale, freedom}, .log_evidence = freedom * evidence};
}

}  // namespace natgrad::stopping
