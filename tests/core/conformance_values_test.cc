// Awkward spaces and values, for every algorithm.
#include <gmock/gmock.h>

#include <cfloat>
#include <cmath>
#include <numeric>
#include <set>

#include "core/registry.h"
#include "tests/core/conformance.h"
#include "tests/support/status_matchers.h"

namespace natgrad {
namespace {

using enum Convergence::Reason;

size_t CountDistinct(const std::vector<Point>& points) {
  return std::set(points.begin(), points.end()).size();
}

TEST_P(Conformance, SolvesOneVariableEvenBetweenNarrowBounds) {
  for (const Space& space :
       Accepted({SpaceOf(Real{-3, 8}), SpaceOf(Real{1, 1 + 1e-12}), SpaceOf(Real{0, 1e-200}),
                 SpaceOf(Real{1, std::nextafter(1.0, 2.0)}), SpaceOf(Real{-1e300, 1e300}),
                 SpaceOf(Real{1e-100, 1e100, true}), SpaceOf(Bits{1})})) {
    Driver driver = Start({space});
    driver.Run(400);
    EXPECT_LT(driver.best().value, Learns() ? 1e-6 : 1e-2) << space.variable(0).upper();
  }
}

TEST_P(Conformance, FixedVariableAppearsInEveryPoint) {
  for (const Space& space :
       Accepted({Unwrap(Space::Create({{"a", Real{0.1, 0.1}}, {"b", Real{0, 1}}})),
                 Unwrap(Space::Create({{"a", Real{0.1, 0.1}}, {"b", Spins{12}}}))})) {
    Driver driver = Start({space});
    driver.Run(60);
    ASSERT_EQ(driver.points().size(), 60U);
    for (const Point& point : driver.points()) ASSERT_EQ(point[0], 0.1);
  }
}

TEST_P(Conformance, SpaceOfFixedVariablesIsOnePoint) {
  const Space space = Unwrap(Space::Create({{"a", Real{2, 2}}, {"b", Choice{1}}}));
  Driver exact = Start({space});
  exact.Run(10, 4);
  EXPECT_EQ(exact.points(), (std::vector<Point>{{2, 0}}));
  EXPECT_EQ(exact.optimizer().Converged().value().reason, kExhausted);

  Driver noisy = Start({.space = space, .noisy = true});
  noisy.Run(10, 4);
  EXPECT_EQ(noisy.points().size(), 10U);
}

TEST_P(Conformance, FindsAnOptimumOnTheBounds) {
  const Space mixed = Unwrap(Space::Create({{"a", Real{0.3, 7, true}}, {"n", Integer{0.5, 9.5}}}));
  for (const Space& space : Accepted({SpaceOf(Vector{3, {1}, {2}}), mixed, SpaceOf(Spins{20})})) {
    Driver driver(GetParam(), {space},
                  [](const Point& x) { return Outcome{std::accumulate(x.begin(), x.end(), 0.0)}; });
    driver.Run(1000);
    for (int i = 0; i < space.size() && Learns(); ++i) {
      EXPECT_NEAR(driver.best_point()[i], space.variable(i).lower(), 1e-4);
    }
  }
}

TEST_P(Conformance, SteppedValuesHaveNoTail) {
  for (const Space& space :
       Accepted({SpaceOf(Real{0.1, 0.9, false, 0.1}), SpaceOf(Real{0.1, 0.9, true, 0.1}),
                 SpaceOf(Real{0.1, 0.3, false, 0.2})})) {
    Driver driver = Start({space});
    driver.Run(100);
    EXPECT_EQ(std::ssize(driver.points()), space.PointCount());
    for (const Point& point : driver.points()) EXPECT_EQ(NumberText(point[0]).size(), 3U);
  }
}

TEST_P(Conformance, SeedZeroIsLikeAnyOther) {
  for (const Space& space : LargeSpaces()) {
    const auto points = [&](uint64_t seed) {
      Driver driver = Start({space, seed});
      driver.Run(30);
      return driver.points();
    };
    EXPECT_EQ(points(0), points(0));
    EXPECT_NE(points(0), points(1));
    EXPECT_GT(CountDistinct(points(0)), 25U);
  }
}

TEST_P(Conformance, LearnsFromHugeValuesAndFromLastBits) {
  for (const Space& space : LearnableSpaces()) {
    const Objective bowl = Bowl(space);
    const std::vector<Objective> objectives = {
        [&](const Point& x) { return Outcome{1e300 * bowl(x).value}; },
        [&](const Point& x) { return Outcome{DBL_MAX * std::tanh(bowl(x).value / 200 - 1)}; },
        [&](const Point& x) { return Outcome{1 + DBL_EPSILON * std::round(bowl(x).value * 16)}; }};
    Driver blind("random", {space}, bowl);
    blind.Run(400);
    for (const Objective& objective : objectives) {
      Driver driver(GetParam(), {space}, objective);
      driver.Run(400);
      EXPECT_TRUE(space.Contains(driver.optimizer().Describe().center.value_or(Target(space))));
      if (Learns()) {
        EXPECT_LT(bowl(driver.best_point()).value, blind.best().value / 4);
      }
    }
  }
}

TEST_P(Conformance, StopsWhenEveryResultFailsOrAllAreEqualWithoutABudget) {
  for (const Space& space : LargeSpaces()) {
    for (const auto& [outcome, reason] :
         {std::pair(Outcome::Failure(), kAllFailed), std::pair(Outcome{3}, kAllEqual)}) {
      for (const std::optional<int64_t> budget :
           {std::optional<int64_t>(), {Learns() ? 100'000 : 1000}}) {
        Driver driver(GetParam(), {space}, [same = outcome](const Point&) { return same; });
        driver.optimizer().SetBudget(budget);
        driver.Run(budget ? 400 : 1000, 3);
        if (budget && reason == kAllEqual) {
          EXPECT_EQ(CountDistinct(driver.points()), 400U);
          continue;
        }
        EXPECT_THAT(driver.points().size(), testing::AllOf(testing::Ge(100U), testing::Le(200U)));
        EXPECT_EQ(driver.optimizer().Converged().value().reason, reason);
      }
    }
  }
}

// The region holds three quarters of the space, and not the target.
TEST_P(Conformance, LeavesARegionThatFailsOrIsInfeasible) {
  if (!Learns()) GTEST_SKIP();
  for (const Space& space : LearnableSpaces()) {
    const auto is_bad = [&, target = Target(space)](const Point& x) {
      return (x[0] > 0) != (target[0] > 0) || (x[1] > 0) != (target[1] > 0);
    };
    const Objective bowl = Bowl(space);
    for (const Outcome& bad : {Outcome::Failure(), Outcome{-1, {1}}}) {
      Driver driver(GetParam(), {space},
                    [&](const Point& x) { return is_bad(x) ? bad : Outcome{bowl(x).value, {0}}; });
      driver.optimizer().SetBudget(3000);
      driver.Run(300);
      EXPECT_LT(std::count_if(driver.points().begin() + 200, driver.points().end(), is_bad), 35);
    }
  }
}

TEST_P(Conformance, ExhaustsASmallSpaceWithoutRepeats) {
  const Space mixed = Unwrap(Space::Create({{"n", Integer{1, 12, true}}, {"c", Choice{5}}}));
  for (const Space& space : Accepted({SpaceOf(Bits{7}), mixed})) {
    for (const bool generational : {false, true}) {
      for (const int workers : {1, 9, 500}) {
        Driver driver = Start({.space = space, .generational = generational});
        driver.Import(Target(space));
        driver.Run(1000, workers);
        EXPECT_EQ(std::ssize(driver.points()), *space.PointCount() - 1);
        EXPECT_EQ(CountDistinct(driver.points()), driver.points().size());
        EXPECT_THAT(driver.points(), testing::Not(testing::Contains(Target(space))));
        EXPECT_EQ(driver.optimizer().Converged().value().reason, kExhausted);
      }
    }
  }
}

TEST_P(Conformance, RepeatsNoPointOfACornerOrAFirstGuessOrAnImport) {
  const Space mixed = Unwrap(Space::Create({{"a", Real{0.2, 0.5}, {0.3}}, {"n", Integer{1, 4}}}));
  const Objective sum = [](const Point& x) { return Outcome{x[0] + x[1]}; };
  // The last space is for the algorithms that take no other.
  for (const Space& space :
       Accepted({SpaceOf(Vector{2, {0.2}, {0.5}}, {0.3}), mixed, SpaceOf(Bits{12}, {1})})) {
    Point corner;
    for (const Variable& variable : space.variables()) corner.push_back(variable.lower());
    for (const int workers : {1, 8}) {
      Driver driver(GetParam(), {space}, sum);
      driver.optimizer().SetBudget(500);
      if (workers > 1) driver.Import(corner);
      driver.Run(500, workers);
      EXPECT_EQ(CountDistinct(driver.points()), 500U);
      EXPECT_LE(std::ranges::count(driver.points(), corner), workers > 1 ? 0 : 1);
    }
  }
}

TEST_P(Conformance, RepeatsNoRoundedPointAndEndsWhenNoneIsLeft) {
  const Space space = SpaceOf(Vector{2, {0}, {1}}, {0.333});
  if (!MakeOptimizer(GetParam(), {space}).ok()) GTEST_SKIP();
  const RoundingGrid tenths = Unwrap(RoundingGrid::Create({.decimals = 1}, space.variable(0)));
  for (const bool generational : {false, true}) {
    Driver driver =
        Start({.space = space, .generational = generational, .grids = {{0, tenths}, {1, tenths}}});
    driver.optimizer().SetBudget(1000);
    driver.Import({0.3, 0.3});
    driver.Run(1000, 3);
    EXPECT_EQ(driver.points().size(), 11U * 11 - 1);
    EXPECT_EQ(CountDistinct(driver.points()), driver.points().size());
    EXPECT_TRUE(driver.optimizer().Converged());
  }
}

TEST_P(Conformance, LooseBoundsHideNoOptimumNearTheFirstGuessOrFarFromIt) {
  const Space space = SpaceOf(Vector{2, {-1e12}, {1e12}}, {2});
  if (!Learns() || !MakeOptimizer(GetParam(), {space}).ok()) GTEST_SKIP();
  for (const auto& [optimum, budget] : {std::pair(3.0, 300), std::pair(3e4, 3000)}) {
    // Plain IGO has no control of its step size, which grows only slowly on a slope.
    if (GetParam() == "igo" && optimum > 3) continue;
    Driver driver(GetParam(), {space}, [best = optimum](const Point& x) {
      return Outcome{std::pow(x[0] / best - 1, 2) + std::pow(x[1] / best + 1, 2)};
    });
    driver.optimizer().SetBudget(budget);
    driver.Run(budget);
    EXPECT_LT(driver.best().value, 0.1) << optimum;
  }
}

TEST_P(Conformance, ImportsRestartNoRun) {
  for (const Space& space : LearnableSpaces()) {
    Driver study("cma-es", {space, 1}, Bowl(space));
    study.optimizer().SetBudget(2600);
    study.Run(2600);
    Driver fork = Start({space, 2});
    fork.optimizer().SetBudget(100);
    for (const Point& point : study.points()) fork.Import(point);
    ASSERT_TRUE(fork.Ask());
    EXPECT_EQ(fork.optimizer().Describe().restarts, 0);
  }
}

TEST_P(Conformance, RepeatsPointsUnderNoise) {
  for (const Space& space : Accepted({SpaceOf(Bits{3}), SpaceOf(Integer{1, 8})})) {
    Driver driver = Start({.space = space, .noisy = true});
    driver.optimizer().SetBudget(100);
    driver.Run(100);
    EXPECT_EQ(driver.points().size(), 100U);
  }
}

TEST_P(Conformance, UsesImportedResults) {
  if (!Learns()) GTEST_SKIP();
  for (const Space& space : LearnableSpaces()) {
    for (const bool generational : {false, true}) {
      Driver study = Start({space, 1});
      study.Run(300);
      Driver cold = Start({.space = space, .seed = 2, .generational = generational});
      Driver warm = Start({.space = space, .seed = 2, .generational = generational});
      for (const Point& point : study.points()) warm.Import(point);
      // Few enough that no cold start has solved the bowl.
      cold.Run(10);
      warm.Run(10);
      EXPECT_LT(warm.best().value, cold.best().value / 2);
    }
  }
}

TEST_P(Conformance, StartsFromTheFirstGuess) {
  for (const Space& space :
       Accepted({SpaceOf(Vector{5, {-5}, {5}, {0.1}}, {4}), SpaceOf(Bits{100}, {1})})) {
    const Point guess(space.size(), *space.variable(0).initial());
    Driver driver = Start({space});
    EXPECT_THAT(driver.optimizer().Describe().center.value_or(guess),
                testing::Pointwise(testing::DoubleNear(1e-9), guess));
    driver.Run(2);
    EXPECT_EQ(driver.points()[0], guess);
    EXPECT_NE(driver.points()[1], guess);
  }
}

}  // namespace
}  // namespace natgrad
