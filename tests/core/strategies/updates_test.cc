// One update of each strategy against its formula.
#include <gtest/gtest.h>

#include <cmath>

#include "core/gaussian/large/direction_covariance.h"
#include "core/gaussian/nes/nes_update.h"
#include "core/igo/gaussian_igo.h"
#include "core/linear/kernels.h"

namespace natgrad {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

// Ranked as they are drawn.
template <typename Normal>
std::vector<ScoredSample> Generation(Normal& normal, int size) {
  Random random(1);
  std::vector<ScoredSample> ranked;
  ranked.reserve(size);
  for (int i = 0; i < size; ++i) ranked.push_back({normal.Draw(random, size), {1.0 * i}});
  return ranked;
}

MatrixXd Square(const VectorXd& vector) { return Product(vector, vector.transpose()); }

template <typename Normal>
MatrixXd Covariance(const Normal& normal) {
  const VectorXd deviations = normal.Deviations();
  const std::vector<double> correlations = normal.Summarize().correlations;
  return Square(deviations)
      .cwiseProduct(MatrixXd::Map(correlations.data(), deviations.size(), deviations.size()));
}

// For the mean and the covariance of a normal distribution, the inverse Fisher matrix times the
// gradient of sum u_i ln p(x_i).
struct NaturalGradient {
  template <typename Normal>
  NaturalGradient(const Normal& normal, std::span<const ScoredSample> ranked,
                  const std::vector<double>& utilities)
      : mean(VectorXd::Zero(normal.mean().size())), covariance(Square(mean)) {
    for (int i = 0; i < utilities.size(); ++i) {
      const VectorXd offset = ranked[i].sample.position() - normal.mean();
      mean += utilities[i] * offset;
      covariance += utilities[i] * (Square(offset) - Covariance(normal));
    }
  }

  VectorXd mean;
  MatrixXd covariance;
};

// ln 3 and ln 1.5 normalized, less 1 / 4.
std::vector<double> FourUtilities() { return {0.480422710309, 0.019577289691, -0.25, -0.25}; }

TEST(NesUpdateTest, XnesFollowsTheNaturalGradient) {
  Gaussian gaussian(VectorXd{{1, -1, 4}}, 2);
  gaussian.covariance().Add(3, VectorXd{{1, 1, -2}});
  gaussian.Refactor();
  gaussian.Stretch(VectorXd{{0.5, 1, 3}});
  std::vector<ScoredSample> ranked = Generation(gaussian, 4);
  const NaturalGradient gradient(gaussian, ranked, FourUtilities());
  const MatrixXd before = Covariance(gaussian);
  MatrixXd precision = before;
  ASSERT_TRUE(InvertInPlace(precision));

  Gaussian nudged = gaussian;
  NesUpdate(3, 1e-6).Apply(ranked, nudged);
  EXPECT_TRUE((nudged.mean() - gaussian.mean()).isApprox(gradient.mean, 1e-10));
  EXPECT_TRUE(((Covariance(nudged) - before) / 1e-6).isApprox(gradient.covariance, 1e-5));

  // A long step follows the geodesic exp(rate gradient inverse(C)) C.
  MatrixXd expected = before;
  MatrixXd term = before;
  for (int power = 1; power < 30; ++power) {
    term = 0.7 / power * Product(gradient.covariance, Product(precision, term));
    expected += term;
  }
  NesUpdate(3, 0.7).Apply(ranked, gaussian);
  EXPECT_TRUE(Covariance(gaussian).isApprox(expected, 1e-10));
}

TEST(NesUpdateTest, SnesFollowsItsDiagonal) {
  SeparableGaussian gaussian(VectorXd{{1, -1, 4}}, 2);
  gaussian.Stretch(VectorXd{{0.5, 1, 3}});
  std::vector<ScoredSample> ranked = Generation(gaussian, 4);
  const NaturalGradient gradient(gaussian, ranked, FourUtilities());
  const VectorXd mean = gaussian.mean() + gradient.mean;
  const Eigen::ArrayXd before = gaussian.Deviations().cwiseAbs2();
  const VectorXd variances = before * (0.3 * gradient.covariance.diagonal().array() / before).exp();
  NesUpdate(3, 0.3).Apply(ranked, gaussian);
  EXPECT_TRUE(gaussian.mean().isApprox(mean, 1e-10));
  EXPECT_TRUE(gaussian.Deviations().cwiseAbs2().isApprox(variances, 1e-10));
}

TEST(GaussianIgoTest, RankMuIsAStraightStepAlongTheNaturalGradient) {
  const auto igo =
      GaussianIgoStrategy({.selection = 0.5, .learning_rate = 0.4})(VectorXd{{1, -3}}, 2);
  std::vector<ScoredSample> ranked = Generation(*igo, 5);
  const NaturalGradient gradient(*igo, ranked, {0.4, 0.4, 0.2});
  const VectorXd mean = igo->mean() + gradient.mean;
  const MatrixXd covariance = Covariance(*igo) + 0.4 * gradient.covariance;
  igo->Update(ranked);
  EXPECT_TRUE(igo->mean().isApprox(mean));
  EXPECT_TRUE(Covariance(*igo).isApprox(covariance));
}

TEST(GaussianIgoTest, CrossEntropyBlendsTheMomentsWithThoseOfTheElite) {
  const auto igo = GaussianIgoStrategy({true, 0.5, 0.4})(VectorXd{{1, -3}}, 2);
  std::vector<ScoredSample> ranked = Generation(*igo, 8);
  VectorXd first = 0.6 * igo->mean();
  MatrixXd second = 0.6 * (Covariance(*igo) + Square(igo->mean()));
  for (int i = 0; i < 4; ++i) {
    first += 0.1 * ranked[i].sample.position();
    second += 0.1 * Square(ranked[i].sample.position());
  }
  igo->Update(ranked);
  EXPECT_TRUE(igo->mean().isApprox(first));
  EXPECT_TRUE((Covariance(*igo) + Square(igo->mean())).isApprox(second));
}

TEST(DirectionCovarianceTest, EqualsTheProductOfItsFactors) {
  constexpr int kSize = 30;
  const MatrixXd identity = MatrixXd::Identity(kSize, kSize);
  DirectionCovariance covariance(kSize);
  MatrixXd& directions = covariance.directions();
  Random(1).FillNormal(std::span<double>(directions.data(), directions.size()));
  directions.array() += 2;

  MatrixXd expected = identity;
  for (int j = 0; j < directions.cols() + 2; ++j) {
    MatrixXd factor;
    covariance.Multiply(identity, factor);
    EXPECT_TRUE(factor.isApprox(expected)) << j;
    EXPECT_TRUE(covariance.deviations().isApprox(expected.rowwise().norm()));
    VectorXd vector = expected.col(3);
    covariance.Solve(vector);
    EXPECT_TRUE(vector.isApprox(identity.col(3), 1e-9));

    covariance.Refactor();
    if (j >= directions.cols()) continue;
    const double rate = 1 / (std::pow(1.5, j) * kSize);
    expected = Product((1 - rate) * identity + rate * Square(directions.col(j)), expected);
  }
}

}  // namespace
}  // namespace natgrad
