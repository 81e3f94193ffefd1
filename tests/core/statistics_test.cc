#include "core/support/statistics.h"

#include <gmock/gmock.h>

namespace natgrad {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using Numbers = std::vector<double>;

TEST(StatisticsTest, NormalScoresAreQuantilesOfMeanRanks) {
  const std::vector<Outcome> outcomes = {{5}, Outcome::Failure(), {-1}, {5}};
  // The quantiles of 1/8 and 7/8.
  EXPECT_THAT(NormalScores(outcomes),
              ElementsAre(0, DoubleNear(1.1503493804, 1e-9), DoubleNear(-1.1503493804, 1e-9), 0));
}

TEST(StatisticsTest, RankCorrelationIgnoresARisingDistortion) {
  const Numbers keys = {1, 2, 3, 4, 5};
  EXPECT_NEAR(*Correlation(keys, Numbers{2, 1, 4, 3, 5}), 0.8, 1e-15);
  EXPECT_NEAR(*RankCorrelation(keys, Numbers{2, 1, 400, 30, 5000}), 0.8, 1e-15);
  EXPECT_EQ(RankCorrelation(keys, Numbers{7, 7, 7, 7, 7}), std::nullopt);
}

TEST(StatisticsTest, IsotonicRegressionPoolsWhatIsOutOfOrderOrTied) {
  EXPECT_THAT(IsotonicRegression(Numbers{4, 1, 2, 3, 5, 5}, Numbers{1, 0, 6, 2, 4, 8}),
              ElementsAre(3, 0, 3, 3, 6, 6));
}

}  // namespace
}  // namespace natgrad
