// What `auto` achieves with small budgets when it is told rules, conditions or an objective's
// pieces.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "tests/core/driver.h"
#include "tests/support/status_matchers.h"

namespace natgrad {
namespace {

Driver SolveWithin(int budget, const Space& space, const Objective& objective, int workers = 1) {
  Driver driver("auto", {space}, objective);
  driver.optimizer().SetBudget(budget);
  driver.Run(budget, workers);
  return driver;
}

double SquaredDistance(const Point& from, const Point& to) {
  double squares = 0;
  for (int i = 0; i < to.size(); ++i) squares += std::pow(from[i] - to[i], 2);
  return squares;
}

TEST(KnownStructureTest, ReachesTheOptimumOnACurvedRule) {
  const Space space = Unwrap(Space::Create({{"a", Real{0, 10}}, {"b", Real{0.01, 10, true}}},
                                           {.rules = {"a + b <= 3", "a * b >= 0.5"}}));
  const Driver driver =
      SolveWithin(20, space, [](const Point& x) { return Outcome{x[0] + 2 * x[1]}; });
  EXPECT_NEAR(driver.best().value, 2, 1e-5);
  for (const Point& x : driver.points()) EXPECT_TRUE(x[0] + x[1] <= 3 && x[0] * x[1] >= 0.5);
}

// The rules leave 1/6! of a cube whose side is a third of the box's: two millionths of the box.
TEST(KnownStructureTest, SolvesARegionThatIsAMillionthOfTheBoxOnEightWorkers) {
  const Space space =
      Unwrap(Space::Create({{"x", Vector{6, {0}, {3}}}}, {.rules = {"sum(x) <= 1"}}));
  const auto bowl = [](const Point& x) { return Outcome{SquaredDistance(x, Point(6, 0.5))}; };
  EXPECT_NEAR(SolveWithin(80, space, bowl, 8).best().value, 6.0 / 9, 1e-4);
}

TEST(KnownStructureTest, ReachesAFaceOfAMixtureExactly) {
  const auto misfit = [](const Point& x) {
    return Outcome{SquaredDistance(x, {0.8, 0.4, -0.3, -0.1})};
  };
  const Driver driver = SolveWithin(30, SpaceOf(Mixture{4}), misfit);
  EXPECT_NEAR(driver.best_point()[0], 0.7, 1e-3);
  EXPECT_EQ(driver.best_point()[2], 0);
  EXPECT_EQ(driver.best_point()[3], 0);
}

TEST(KnownStructureTest, KeepsARuleAndAMeasuredLimitThatBothBind) {
  const Space space = Unwrap(Space::Create({{"x", Vector{3, {-2}, {2}}}, {"n", Integer{0, 20}}},
                                           {.rules = {"x[0] + x[1] + 0.1 * n == 1"}}));
  const auto cost = [](const Point& x) {
    return Outcome{SquaredDistance(x, {1, 1, 1}) + std::pow(x[3] - 4, 2), {x[2] - 0.5}};
  };
  const Driver driver = SolveWithin(50, space, cost);
  EXPECT_EQ(driver.best_point()[3], 4);
  EXPECT_NEAR(driver.best().value, 2 * 0.7 * 0.7 + 0.25, 1e-3);
}

// The second branch looks worse than the first until its own parameters are tuned.
TEST(KnownStructureTest, FindsAndTunesTheBestBranch) {
  const Space space = Unwrap(Space::Create({{"kind", Choice{3}},
                                            {"shared", Real{-2, 2}},
                                            {"a", Vector{2, {-2}, {2}}, {}, "kind == 0"},
                                            {"b", Vector{2, {-2}, {2}}, {}, "kind == 1"},
                                            {"c", Real{-2, 2}, {}, "kind == 2"}}));
  const auto cost = [](const Point& x) {
    const double own = x[0] == 0   ? 0.5 + SquaredDistance({x[2], x[3]}, {0.2, 0})
                       : x[0] == 1 ? SquaredDistance({x[4], x[5]}, {1, -1})
                                   : 3 + x[6] * x[6];
    return Outcome{own + std::pow(x[1] - 0.5, 2)};
  };
  EXPECT_LT(SolveWithin(70, space, cost).best().value, 1e-3);
}

// The smallest ball around the corners of a simplex, in which all five pieces meet at the optimum.
TEST(KnownStructureTest, ModelsThePiecesOfAMaximum) {
  const auto farthest_corner = [](const Point& x) {
    Outcome outcome;
    for (int i = 0; i < 5; ++i) {
      Point corner(5);
      corner[i] = 1;
      outcome.pieces.push_back(SquaredDistance(x, corner));
    }
    outcome.value = std::ranges::max(outcome.pieces);
    return outcome;
  };
  const Space space = SpaceOf(Vector{5, {-1, -2, -3, -1, -2}, {3, 1, 2, 2, 4}});
  EXPECT_NEAR(SolveWithin(45, space, farthest_corner).best().value, 0.8, 1e-4);
}

}  // namespace
}  // namespace natgrad
