#include "core/gaussian/gaussian.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

#include "core/gaussian/lazy_covariance.h"

namespace natgrad {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;
using ::testing::DoubleNear;
using ::testing::Pointwise;

// Mean (1, -1), step size 2 and C = [2 1; 1 2].
Gaussian Correlated() {
  Gaussian gaussian(VectorXd{{1, -1}}, 2);
  gaussian.covariance().Add(1, VectorXd{{1, 1}});
  gaussian.Refactor();
  return gaussian;
}

TEST(LazyCovarianceTest, DeferredUpdatesEqualImmediateOnes) {
  Random random(1);
  LazyCovariance lazy(4);
  MatrixXd expected = MatrixXd::Identity(4, 4);
  for (int i = 0; i < 700; ++i) {
    VectorXd vector(4);
    for (double& element : vector) element = random.Normal();
    const double weight = i % 3 == 0 ? -0.002 : 0.01;
    lazy.Decay(0.995);
    lazy.Add(weight, vector);
    expected = 0.995 * expected + weight * vector.lazyProduct(vector.transpose());
  }
  EXPECT_TRUE(lazy.factor().isIdentity());
  lazy.Refactor();
  EXPECT_LT((lazy.factor().lazyProduct(lazy.factor().transpose()) - expected).norm(), 1e-12);
}

TEST(LazyCovarianceTest, KeepsItsFactorWhenTheMatrixIsNotPositiveDefinite) {
  LazyCovariance lazy(2);
  lazy.Add(-2, VectorXd{{1, 0}});
  lazy.Refactor();
  EXPECT_TRUE(lazy.singular());
  EXPECT_TRUE(lazy.factor().isIdentity());
}

TEST(RankTest, SortsByValueAndKeepsTheOrderOfTies) {
  Random random(1);
  for (int size = 1; size < 36; ++size) {
    std::vector<ScoredSample> ranked(size);
    for (int i = 0; i < size; ++i) ranked[i] = {Sample(), {1.0 * random.Below(6)}, false, {i}};
    Rank(ranked);
    for (int i = 1; i < size; ++i) {
      EXPECT_LT(std::pair(ranked[i - 1].outcome.value, ranked[i - 1].options.at(0)),
                std::pair(ranked[i].outcome.value, ranked[i].options.at(0)));
    }
  }
}

TEST(GaussianTest, SamplesHaveItsMeanAndCovariance) {
  Gaussian gaussian = Correlated();
  Random random(1);
  constexpr int kCount = 20'000;
  std::vector<double> moments(5);
  for (int i = 0; i < kCount; ++i) {
    const Sample sample = gaussian.Draw(random, 5);
    const double x = sample.position()[0] - 1;
    const double y = sample.position()[1] + 1;
    for (int k = 0; const double term : {x, y, x * x, x * y, y * y}) moments[k++] += term / kCount;
  }
  EXPECT_THAT(moments, Pointwise(DoubleNear(0.2), {0, 0, 8, 4, 8}));
}

TEST(GaussianTest, SamplesOfAGroupAreOrthogonal) {
  Gaussian gaussian(VectorXd::Zero(6), 1);
  Random random(1);
  const Sample first = gaussian.Draw(random, 4);
  for (int i = 1; i < 4; ++i) {
    EXPECT_NEAR(first.whitened().dot(gaussian.Draw(random, 4).whitened()), 0, 1e-12);
  }
}

TEST(GaussianTest, LocateUndoesDraw) {
  Gaussian gaussian = Correlated();
  gaussian.SetDeviations(VectorXd{{0.1, 30}});
  Random random(1);
  const Sample drawn = gaussian.Draw(random, 2);
  Sample located(2);
  located.mutable_position() = drawn.position();
  EXPECT_FALSE(gaussian.Locate(located, 100));
  EXPECT_TRUE(located.step().isApprox(drawn.step()));
  EXPECT_TRUE(located.whitened().isApprox(drawn.whitened()));
}

TEST(GaussianTest, LocateClipsTheMahalanobisLength) {
  for (const double distance : {1e3, 1e300}) {
    Sample sample(2);
    sample.mutable_position() = VectorXd{{1 + distance, -1 + distance}};
    EXPECT_TRUE(Correlated().Locate(sample, 2));
    // (1, 1) has the eigenvalue 3, so y = t (1, 1) has the length t sqrt(2 / 3).
    EXPECT_TRUE(sample.step().isApprox(VectorXd::Constant(2, std::sqrt(6))));
  }
}

TEST(GaussianTest, SummarizesAxesAndCorrelations) {
  const GaussianSummary summary = Correlated().Summarize();
  EXPECT_EQ(summary.step_size, 2);
  EXPECT_THAT(summary.standard_deviations, Pointwise(DoubleNear(1e-12), {sqrt(8), sqrt(8)}));
  EXPECT_THAT(summary.axis_lengths, Pointwise(DoubleNear(1e-12), {sqrt(12), 2.0}));
  EXPECT_THAT(summary.correlations, Pointwise(DoubleNear(1e-12), {1.0, 0.5, 0.5, 1.0}));
}

}  // namespace
}  // namespace natgrad
