#include "core/local/simplex/simplex.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

#include "core/registry.h"
#include "tests/core/driver.h"
#include "tests/support/status_matchers.h"

namespace natgrad {
namespace {

// The triangle (0, 0), (2, 0), (1, 2) with the values 1, 2, 3.
class TriangleTest : public testing::Test {
 protected:
  TriangleTest() {
    simplex_.AddEvaluated({Eigen::Vector2d(0, 0), {1}});
    simplex_.AddEvaluated({Eigen::Vector2d(2, 0), {2}});
    simplex_.AddEvaluated({Eigen::Vector2d(1, 2), {3}});
  }

  // The next point, which gets this outcome.
  Point Next(const Outcome& outcome) {
    const geometry::Position position = simplex_.Propose(++ticket_, random_);
    simplex_.Observe(ticket_, outcome);
    return {position.begin(), position.end()};
  }

 private:
  Simplex simplex_{2, SimplexCoefficients::For(2)};
  Random random_{1};
  Ticket ticket_ = 0;
};

TEST_F(TriangleTest, AFairReflectionReplacesTheWorstVertex) {
  EXPECT_EQ(Next({1.5}), (Point{1, -2}));
  EXPECT_EQ(Next({0}), (Point{-1, -2}));
}

TEST_F(TriangleTest, ABestReflectionIsExpandedAndTheBetterOfTheTwoKept) {
  Next({0});
  EXPECT_EQ(Next({0.5}), (Point{1, -4}));
  EXPECT_EQ(Next({-1}), (Point{-1, -2}));
  EXPECT_EQ(Next({-2}), (Point{-2.5, -3}));
  EXPECT_EQ(Next({0}), (Point{-1.5, -5}));
}

TEST_F(TriangleTest, APoorReflectionContractsOutside) {
  Next({2.5});
  EXPECT_EQ(Next({2.5}), (Point{1, -1}));
  EXPECT_EQ(Next({0}), (Point{1, 1}));
}

TEST_F(TriangleTest, FailuresContractInsideAndThenShrink) {
  Next(Outcome::Failure());
  EXPECT_EQ(Next(Outcome::Failure()), (Point{1, 1}));
  EXPECT_EQ(Next({2}), (Point{1, 0}));
  EXPECT_EQ(Next({3}), (Point{0.5, 1}));
  EXPECT_EQ(Next({0}), (Point{0.5, -1}));
}

Outcome Rosenbrock(const Point& x) {
  Outcome outcome;
  for (int i = 1; i < x.size(); ++i) {
    outcome.value += 100 * std::pow(x[i] - x[i - 1] * x[i - 1], 2) + std::pow(x[i - 1] - 1, 2);
  }
  return outcome;
}

TEST(NelderMeadTest, MoreWorkersNeedFewerRounds) {
  for (const auto& [workers, rounds] : {std::pair{1, 600}, {4, 400}, {32, 200}}) {
    Driver driver("nelder-mead", {SpaceOf(Vector{3})}, Rosenbrock);
    driver.Run(workers * rounds, workers);
    EXPECT_LT(driver.best().value, 1e-8) << workers;
  }
}

TEST(NelderMeadTest, LookingAheadKeepsThePathOfOneWorker) {
  const Problem problem{SpaceOf(Vector{8})};
  Driver alone("nelder-mead", problem, Rosenbrock);
  Driver team("nelder-mead", problem, Rosenbrock);
  alone.Run(200);
  team.Run(4 * 160, 4);
  for (const Point& point : alone.points()) {
    ASSERT_THAT(team.points(),
                testing::Contains(testing::Pointwise(testing::DoubleNear(1e-6), point)));
  }
}

TEST(NelderMeadTest, TheVerticesFollowTheWorkers) {
  Driver driver("nelder-mead", {SpaceOf(Vector{5})}, Rosenbrock);
  driver.Advance(500, 20);
  EXPECT_EQ(driver.optimizer().Describe().population, 5 + 20 + 17);
  driver.Advance(700, 1);
  EXPECT_EQ(driver.optimizer().Describe().population, 6);
}

TEST(NelderMeadTest, WidensUntilItLeavesARegionThatFails) {
  Driver driver("nelder-mead", {.space = SpaceOf(Vector{2}), .options = {{"restarts", {0.0}}}},
                [](const Point& x) {
                  if (std::hypot(x[0], x[1]) < 6) return Outcome::Failure();
                  return Outcome{std::hypot(x[0] - 50, x[1] - 50)};
                });
  driver.Run(2000);
  EXPECT_TRUE(driver.best().feasible());
  EXPECT_LT(driver.best().value, 1e-6);
}

TEST(NelderMeadTest, AnObjectiveWithoutAMinimumEndsTheRun) {
  Driver driver("nelder-mead", {.space = SpaceOf(Vector{2}), .options = {{"restarts", {0.0}}}},
                [](const Point& x) { return Outcome{x[0]}; });
  driver.Run(20'000);
  EXPECT_THAT(driver.optimizer().Converged().value().message, testing::HasSubstr("floating point"));
}

TEST(NelderMeadTest, RefusesWhatItCannotDo) {
  EXPECT_THAT(MakeOptimizer("nelder-mead", {SpaceOf(Vector{501})}),
              IsFieldError("algorithm", "at most 500 dimensions"));
  EXPECT_THAT(MakeOptimizer("nelder-mead", {SpaceOf(Bits{9})}),
              IsFieldError("algorithm", "more than two values"));
}

}  // namespace
}  // namespace natgrad
