#include <gtest/gtest.h>

#include <set>

#include "core/wrappers/run_judge.h"
#include "tests/core/portfolio/landscapes.h"

namespace natgrad {
namespace {

int AutoCost(const Space& space, const Objective& objective, int workers = 1) {
  return EvaluationsUntil(1e-8, {"auto", {space}, objective}, 10'000, workers);
}

TEST(RealAutoTest, ABadlyScaledBowlTakesOneGradientAndOneStep) {
  const auto bowl = [](const Point& x) {
    Outcome outcome;
    for (int i = 0; i < 8; ++i) outcome.value += std::pow(10, i) * std::pow(Displaced(x, i), 2);
    return outcome;
  };
  EXPECT_LE(AutoCost(SpaceOf(Vector{8}), bowl), 19);
}

TEST(RealAutoTest, SolvesValleysKinksAndRipples) {
  const auto cone = [](const Point& x) {
    return Outcome{std::sqrt(TiltedEllipsoid(x, 100).value)};
  };
  const Space space = SpaceOf(Vector{6, {-5}, {5}});
  EXPECT_LT(AutoCost(space, BentValley), 700);
  EXPECT_LT(AutoCost(space, cone), 1000);
  EXPECT_LT(AutoCost(space, Ripples), 1500);
}

TEST(RealAutoTest, AFleetNeverWaitsAndSolvesAnEllipsoidInAFewRounds) {
  const auto ellipsoid = [](const Point& x) { return TiltedEllipsoid(x, 1e6); };
  for (const int workers : {10, 40, 200}) {
    EXPECT_LT(AutoCost(SpaceOf(Vector{10}), ellipsoid, workers), 200 + 3 * workers);
  }
}

TEST(RealAutoTest, ReachesAConstrainedOptimumFromTheFeasibleSide) {
  const auto ball = [](const Point& x) {
    Outcome outcome{4, {-4}};
    for (const double element : x) {
      outcome.value += element;
      outcome.constraints[0] += element * element;
    }
    return outcome;
  };
  EXPECT_LT(AutoCost(SpaceOf(Vector{4}), ball), 150);
}

TEST(RealAutoTest, DescendsFromTheBestImportAndDoesNotRepeatTheFirstGuess) {
  Driver guessed("auto", {SpaceOf(Vector{4}, {0.5})}, BentValley);
  guessed.Run(60);
  EXPECT_EQ(std::set(guessed.points().begin(), guessed.points().end()).size(), 60U);

  Driver warm("auto", {SpaceOf(Vector{4, {-50}, {50}})}, Ripples);
  warm.Import({20, 20, 20, 20});
  warm.Import({0.75, 0.85, 0.85, 1.05});
  EXPECT_LT(EvaluationsUntil(1e-8, std::move(warm), 1000), 100);
}

TEST(RealAutoTest, SpendsNoGradientOfManyVariablesFromATinyBudget) {
  Driver driver("auto", {SpaceOf(Vector{100})}, BentValley);
  driver.optimizer().SetBudget(30);
  driver.Run(1);
  for (const double element : driver.points().front()) EXPECT_NE(element, 0);
}

// The verdict on values that fall toward `limit`, by `rate` with each result.
std::optional<Convergence> Judged(double limit, double rate, int results, const Outcome& record) {
  RunJudge judge;
  for (int i = 0; i < results; ++i) judge.Observe({limit + std::pow(rate, i)}, 10, record);
  return judge.Verdict();
}

TEST(RunJudgeTest, EndsARunThatHasSettledOrCannotCatchUp) {
  EXPECT_FALSE(Judged(5, 0.95, 400, Outcome::Failure()));
  EXPECT_EQ(Judged(5, 0.95, 640, Outcome::Failure()).value().message, "the results have settled");
  EXPECT_TRUE(Judged(5, 0.95, 200, Outcome{4}));
  EXPECT_FALSE(Judged(5, 0.95, 400, Outcome{5}));
  EXPECT_FALSE(Judged(3.5, 0.999, 400, Outcome{4}));
  EXPECT_FALSE(Judged(5, 1, 2000, Outcome{4}));
}

}  // namespace
}  // namespace natgrad
