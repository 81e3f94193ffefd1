#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "core/stopping/curve.h"
#include "core/stopping/finished_runs.h"
#include "core/stopping/kriging.h"

namespace natgrad::stopping {
namespace {

TEST(CurveTest, KeepsABoundedNumberOfEvenKnotsAndTheLast) {
  Curve curve;
  for (int step = 0; step <= 100'000; ++step) {
    curve.Add({1.0 * step, 2.0 * step});
    ASSERT_LE(std::ssize(curve.knots()), Curve::kMaxKnots);
    ASSERT_EQ(curve.knots().back().step, step);
  }
  for (int i = 0; i + 1 < std::ssize(curve.knots()); ++i) {
    EXPECT_EQ(curve.knots()[i].step, 1024 * i);
  }
  EXPECT_DOUBLE_EQ(curve.ValueAt(777.5), 1555);
}

TEST(FinishedRunsTest, RemembersTheFirstTheBestAndTheNewest) {
  FinishedRuns finished(/*noisy=*/false);
  Curve curve;
  curve.Add({1, 1});
  for (int i = 0; i < 1000; ++i) finished.Add(curve, i == 500 ? -1 : i, /*feasible=*/true);
  EXPECT_LE(std::ssize(finished.runs()), kMostRememberedCurves);
  for (const double value : {0, -1, 999}) {
    EXPECT_EQ(std::ranges::count(finished.runs(), value, &FinishedRun::value), 1);
  }
}

// With one degree of freedom, Student's distribution is Cauchy's.
TEST(BeliefTest, MatchesCauchysDistribution) {
  const Belief belief{.center = 3, .scale = 2, .freedom = 1};
  EXPECT_NEAR(belief.ChanceBelow(1), 0.25, 1e-12);
  EXPECT_NEAR(belief.MedianAbove(3), 5, 1e-12);
}

TEST(KrigingTest, ExtrapolatesAnExactTrend) {
  const Eigen::RowVectorXd x{{0, 1, 3, 4, 10}};
  const Eigen::RowVectorXd baselines{{5, -2, 7, 0, 1}};
  const Eigen::RowVectorXd targets = (baselines - 2 * x).array() + 6;
  const Prediction prediction = Krige({x, baselines, x, targets.head(4)}).value();
  EXPECT_NEAR(prediction.belief.center, targets[4], 1e-6);
  EXPECT_LT(prediction.belief.scale, 1e-6);
  EXPECT_EQ(prediction.belief.freedom, 2);
}

}  // namespace
}  // namespace natgrad::stopping
