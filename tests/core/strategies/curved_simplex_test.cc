#include <gtest/gtest.h>

#include <cmath>

#include "core/manifold/manifold.h"
#include "core/registry.h"
#include "core/space/search_frame.h"
#include "tests/core/driver.h"
#include "tests/support/status_matchers.h"

namespace natgrad {
namespace {

using Kind = Curved::Kind;

// Minimizes the squared distance to a random point of the manifold.
class CurvedSimplexTest : public testing::TestWithParam<Curved> {
 protected:
  double DistanceToGoal(const Point& point) const {
    const PlacedManifold& placed = problem_.space.manifolds().front();
    return placed.manifold->Distance(PartOf(goal_, placed), PartOf(point, placed));
  }

  Driver MakeDriver() const {
    return {"nelder-mead", problem_,
            [this](const Point& point) { return Outcome{std::pow(DistanceToGoal(point), 2)}; }};
  }

  const Problem problem_{.space = SpaceOf(GetParam()), .options = {{"restarts", {0.0}}}};
  Random random_{3};
  Point goal_ = problem_.space.Sample(random_);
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
  for (int attempt = 0; attempt < 20; ++attempt) {
    goal_ = problem_.space.Sample(random_);
    Driver driver = MakeDriver();
    driver.Run(2);
    driver.Import(goal_);
    driver.Resume();
    driver.Run(3);
    EXPECT_LT(DistanceToGoal(driver.optimizer().Describe().center.value()), 1e-6) << attempt;
  }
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
