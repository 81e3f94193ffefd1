#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <string>

#include "core/registry.h"
#include "core/support/ranks.h"
#include "tests/core/driver.h"
#include "tests/support/status_matchers.h"

namespace natgrad {
namespace {

using testing::ElementsAre;

Outcome CountZeros(const Point& bits) { return {1.0 * std::ranges::count(bits, 0)}; }

TEST(RanksTest, TiesShareARankAndFailuresAreLast) {
  const std::vector<Outcome> outcomes = {Outcome::Failure(), {2}, {-1, {1}}, {2}, {1}};
  EXPECT_THAT(CenteredRanks(outcomes), ElementsAre(0.8, -0.2, 0.4, -0.2, -0.8));
}

TEST(SngdTest, SolvesOneMaxAndLeadingOnes) {
  for (const uint64_t seed : {0, 1, 2}) {
    Driver one_max("sngd", {SpaceOf(Bits{100}), seed}, CountZeros);
    one_max.Run(900);
    EXPECT_EQ(one_max.best().value, 0);
    Driver leading_ones("sngd", {SpaceOf(Bits{40}), seed}, [](const Point& bits) {
      return Outcome{1.0 * (bits.end() - std::ranges::find(bits, 0))};
    });
    leading_ones.Run(3000);
    EXPECT_EQ(leading_ones.best().value, 0);
  }
}

TEST(SngdTest, EveryEstimatorSolvesOneMaxWithItsDefaults) {
  for (const std::string estimator : {"diagonal", "covariance", "regression"}) {
    Driver driver("sngd", {.space = SpaceOf(Bits{100}), .options = {{"estimator", {estimator}}}},
                  CountZeros);
    driver.Run(700);
    EXPECT_EQ(driver.best().value, 0) << estimator;
  }
}

TEST(SngdTest, DependsOnlyOnTheOrderOfValues) {
  Driver plain("sngd", {SpaceOf(Bits{30})}, CountZeros);
  Driver warped("sngd", {SpaceOf(Bits{30})},
                [](const Point& bits) { return Outcome{std::exp(CountZeros(bits).value)}; });
  plain.Run(300, 4);
  warped.Run(300, 4);
  EXPECT_TRUE(plain.points() == warped.points());
}

TEST(SngdTest, MarginalsStopAtTheMargin) {
  const Space space = Unwrap(Space::Create({{"fixed", Real{7, 7}}, {"x", Bits{20}}}));
  Driver driver("sngd", {.space = space, .noisy = true, .options = {{"restarts", {0.0}}}},
                CountZeros);
  driver.Run(10'000);
  const Distribution distribution = driver.optimizer().Describe();
  EXPECT_EQ(distribution.center, driver.best_point());
  // All but the repeats of the best points.
  EXPECT_LT(distribution.results_used, std::ssize(driver.points()));
  EXPECT_GT(distribution.results_used, 0.9 * std::ssize(driver.points()));
  ASSERT_EQ(distribution.marginals.size(), 20U);
  EXPECT_EQ(distribution.marginals[0].variable, 1);
  double greatest = 0;
  for (const Marginal& marginal : distribution.marginals) {
    EXPECT_DOUBLE_EQ(marginal.probabilities.at(0) + marginal.probabilities.at(1), 1);
    EXPECT_GT(marginal.probabilities[1], 0.9);
    greatest = std::max(greatest, marginal.probabilities[1]);
  }
  EXPECT_NEAR(greatest, 1 - 1.0 / 20, 1e-12);
}

TEST(SngdTest, NamesAVariableThatIsNotTwoValued) {
  const Space space = Unwrap(Space::Create({{"x", Bits{2}}, {"turns", Integer{1, 3}}}));
  EXPECT_THAT(MakeOptimizer("sngd", {space}), IsFieldError("algorithm", "\"turns\" has 3"));
  EXPECT_THAT(MakeOptimizer("sngd", {SpaceOf(Vector{2})}),
              IsFieldError("algorithm", "\"x[0]\" is continuous"));
}

}  // namespace
}  // namespace natgrad
