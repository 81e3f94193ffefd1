#include <gtest/gtest.h>

#include <vector>

#include "core/manifold/manifold.h"
#include "core/registry.h"
#include "tests/core/driver.h"
#include "tests/support/status_matchers.h"

namespace natgrad {
namespace {

using Kind = Curved::Kind;

// The squared distance to a random point of the space, in its first manifold's own metric.
class CurvedSimplexTest : public testing::TestWithParam<Curved> {
 protected:
  CurvedSimplexTest() {
    Random random(3);
    goal_ = problem_.space.Sample(random);
  }

  Driver MakeDriver() const {
    return {"nelder-mead", problem_, [this](const Point& point) {
              const double distance = problem_.space.manifolds().front().manifold->Distance(
                  Ambient::Map(goal_.data(), goal_.size()),
                  Ambient::Map(point.data(), point.size()));
              return Outcome{distance * distance};
            }};
  }

  const Problem problem_{.space = SpaceOf(GetParam()), .options = {{"restarts", {0.0}}}};
  Point goal_;
};

TEST_P(CurvedSimplexTest, OneRunReachesAFarPointAndEnds) {
  for (const int workers : {1, 3, 20}) {
    Driver driver = MakeDriver();
    driver.Run(20'000, workers);
    EXPECT_LT(driver.best().value, 1e-12) << workers;
    EXPECT_TRUE(driver.optimizer().Converged()) << workers;
  }
}

TEST_P(CurvedSimplexTest, ResumesExactly) {
  Driver whole = MakeDriver();
  Driver resumed = MakeDriver();
  for (int total = 7; total < 200; total += 7) {
    whole.Advance(total, 3);
    resumed.Advance(total, 3);
    resumed.Resume();
  }
  EXPECT_EQ(resumed.points(), whole.points());
}

TEST_P(CurvedSimplexTest, MovesToAFarImport) {
  Driver driver = MakeDriver();
  driver.Run(10);
  driver.Import(goal_);
  driver.Run(11);
  const Point center = driver.optimizer().Describe().center.value();
  EXPECT_LT(
      problem_.space.manifolds().front().manifold->Distance(
          Ambient::Map(goal_.data(), goal_.size()), Ambient::Map(center.data(), center.size())),
      1e-6);
}

INSTANTIATE_TEST_SUITE_P(Manifolds, CurvedSimplexTest,
                         testing::Values(Curved{Kind::kSphere, 5}, Curved{Kind::kTorus, 3},
                                         Curved{Kind::kRotation, 3}, Curved{Kind::kRigidMotion, 3},
                                         Curved{Kind::kSpd, 3}, Curved{Kind::kFixedRank, 3, 3, 1},
                                         Curved{Kind::kStiefel, 4, 2},
                                         Curved{Kind::kGrassmann, 4, 2}));

TEST(MixedSimplexTest, FindsADirectionBesideARealAnIntegerAndAChoice) {
  const Space space = Space::Create({{"gain", Real{0, 4}},
                                     {"direction", Curved{Kind::kSphere, 3}},
                                     {"count", Integer{0, 9}},
                                     {"shape", Choice{3}}})
                          .value();
  const Point goal = {3, -0.6, 0, -0.8, 7, 2};
  Driver driver("nelder-mead", {space}, [&](const Point& point) {
    return Outcome{(Ambient::Map(point.data(), 6) - Ambient::Map(goal.data(), 6)).squaredNorm()};
  });
  driver.Run(3000);
  EXPECT_LT(driver.best().value, 1e-12);
}

TEST(MixedSimplexTest, TheLimitCountsDimensionsRatherThanEntries) {
  EXPECT_TRUE(MakeOptimizer("nelder-mead", {SpaceOf(Curved{Kind::kRotation, 23})}).ok());
  EXPECT_THAT(MakeOptimizer("nelder-mead", {SpaceOf(Curved{Kind::kSphere, 502})}),
              IsFieldError("algorithm", "at most 500 dimensions, but the space has 501"));
}

}  // namespace
}  // namespace natgrad
