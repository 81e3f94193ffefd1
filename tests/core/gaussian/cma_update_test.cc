#include "core/gaussian/cma/cma_update.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/gaussian/cma/cma_strategy.h"

namespace natgrad {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;
using ::testing::DoubleNear;
using ::testing::Pointwise;

// For the standard normal distribution, where x = y = z.
ScoredSample At(double x, double y, Outcome outcome, bool injected = false) {
  Sample sample(2);
  sample.mutable_whitened() = sample.mutable_step() = sample.mutable_position() = VectorXd{{x, y}};
  return {sample, std::move(outcome), injected};
}

Gaussian AfterUpdate(std::vector<ScoredSample> generation) {
  Gaussian gaussian(VectorXd::Zero(2), 1);
  Rank(generation);
  CmaUpdate(2, /*active=*/true, /*diagonal=*/false).Apply(generation, gaussian);
  gaussian.Refactor();
  return gaussian;
}

MatrixXd CovarianceOf(Gaussian gaussian) {
  const MatrixXd& factor = gaussian.covariance().factor();
  return factor.lazyProduct(factor.transpose());
}

TEST(CmaRatesTest, WeightsForTenDimensionsAreTheUsualOnes) {
  ASSERT_EQ(DefaultPopulation(10), 10);
  const CmaRates rates(10, 10, /*active=*/false);
  EXPECT_THAT(rates.weights,
              Pointwise(DoubleNear(1e-4), std::vector<double>{0.4563, 0.2708, 0.1622, 0.0852,
                                                              0.0255, 0, 0, 0, 0, 0}));
  EXPECT_NEAR(rates.effective_count, 3.1673, 1e-4);
}

TEST(CmaRatesTest, NegativeWeightsCannotMakeTheCovarianceIndefinite) {
  for (const int n : {1, 2, 10, 4000}) {
    for (const int population : {2, 3, 10, 41, 10'000}) {
      const CmaRates rates(n, population, /*active=*/true);
      const double sum = std::accumulate(rates.weights.begin(), rates.weights.end(), 0.0);
      EXPECT_TRUE(std::ranges::is_sorted(rates.weights, std::greater()));
      // What is kept of C, against the most that is taken along one direction.
      EXPECT_GE(1 - rates.rank_one - rates.rank_mu * sum + 1e-12, n * rates.rank_mu * (1 - sum));
    }
  }
}

TEST(CmaUpdateTest, OneGenerationFollowsTheFormulas) {
  const Gaussian gaussian =
      AfterUpdate({At(-2, 0, {4}), At(1, 0, {1}), At(0, -0.5, {3}), At(0, 1, {2})});
  const CmaRates rates(2, 4, /*active=*/true);
  // ln 2.5 and ln 1.25, normalized.
  const VectorXd mean{{0.8041628599, 0.1958371401}};
  EXPECT_LT((gaussian.mean() - mean).norm(), 1e-9);

  const auto path = [&](double c) -> VectorXd { return sqrt(c * (2 - c)) * mean.normalized(); };
  const double excess = path(rates.step_path).norm() / rates.expected_length - 1;
  EXPECT_NEAR(gaussian.step_size(), std::exp(rates.step_path / rates.step_damping * excess), 1e-9);

  // A negative weight acts on its step scaled to the squared length n = 2.
  const std::vector<double>& w = rates.weights;
  const VectorXd p = path(rates.covariance_path);
  const MatrixXd expected =
      (1 - rates.rank_one - rates.rank_mu * (1 + w[2] + w[3])) * MatrixXd::Identity(2, 2) +
      rates.rank_one * p.lazyProduct(p.transpose()) +
      rates.rank_mu * MatrixXd{{w[0] + 2 * w[3], 0}, {0, w[1] + 2 * w[2]}};
  EXPECT_LT((CovarianceOf(gaussian) - expected).norm(), 1e-9);
}

TEST(CmaUpdateTest, TiesShareTheirWeights) {
  const Gaussian gaussian = AfterUpdate(
      {At(1, 0, {1}), At(0, 1, {1}), At(-1, 0, Outcome::Failure()), At(0, -1, Outcome::Failure())});
  EXPECT_TRUE(gaussian.mean().isApprox(VectorXd{{0.5, 0.5}}));
  EXPECT_NEAR(gaussian.Deviations()[0], gaussian.Deviations()[1], 1e-12);
}

TEST(CmaUpdateTest, FeasibleSamplesLead) {
  const Gaussian gaussian = AfterUpdate({At(1, 0, {-9, {0.1}}), At(0, 1, {9, {-1}})});
  EXPECT_TRUE(gaussian.mean().isApprox(VectorXd{{0, 1}}));
}

TEST(CmaUpdateTest, AGenerationOfTiesOnlyWidens) {
  for (const Outcome& outcome : {Outcome{3}, Outcome::Failure()}) {
    const std::unique_ptr<Strategy> strategy = CmaStrategy()(VectorXd::Zero(2), 1);
    std::vector<ScoredSample> ties = {At(1, 0, outcome), At(0, 1, outcome)};
    strategy->Update(ties);
    EXPECT_TRUE(strategy->mean().isZero());
    EXPECT_TRUE(strategy->Deviations().isApproxToConstant(1.5));
  }
}

TEST(CmaUpdateTest, AGoodInjectedStepIsClipped) {
  const Gaussian gaussian = AfterUpdate({At(1e9, 0, {1}, /*injected=*/true), At(0, 1, {2})});
  EXPECT_TRUE(gaussian.mean().isApprox(VectorXd{{std::sqrt(2) + 1, 0}}));
}

TEST(CmaUpdateTest, OnlyAnInjectedBadStepLeavesNoTrace) {
  const auto covariance = [](double x, double y, bool injected) {
    return CovarianceOf(AfterUpdate({At(1, 1, {1}), At(x, y, {2}, injected)}));
  };
  EXPECT_TRUE(covariance(1, 0, true).isApprox(covariance(0, 1, true)));
  EXPECT_FALSE(covariance(1, 0, false).isApprox(covariance(0, 1, false)));
}

}  // namespace
}  // namespace natgrad
