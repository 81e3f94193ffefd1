// Results that were stopped early, for every algorithm.
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/registry.h"
#include "tests/core/conformance.h"

namespace natgrad {
namespace {

Outcome Stopped(double guess = std::nan("")) { return {.value = guess, .stopped_early = true}; }

// Stops the first five trials, and then those whose value is above `bar`. The guesses are rough,
// missing, or absurdly good.
Objective StoppedAbove(double bar, const Objective& objective) {
  return [=, count = 0](const Point& x) mutable {
    Outcome outcome = objective(x);
    if (++count > 5 && outcome.value <= bar) return outcome;
    const double draw = std::sin(1e6 * outcome.value);
    if (draw < -0.95) return Stopped(-1e9);
    return draw < -0.8 ? Stopped() : Stopped(outcome.value * (1 + draw / 20));
  };
}

double MedianValue(const Space& space, const Objective& objective) {
  Random random(1);
  std::vector<double> values(101);
  for (double& value : values) value = objective(space.Sample(random)).value;
  std::ranges::sort(values);
  return values[50];
}

TEST_P(Conformance, ResumesExactlyWithStoppedResults) {
  for (const Space& space : LearnableSpaces()) {
    const Objective bowl = Bowl(space);
    const double bar = MedianValue(space, bowl);
    const Objective structured = [&](const Point& x) {
      const double value = bowl(x).value;
      Outcome outcome{.value = value, .constraints = {bar / 10 - value, -1}};
      if (!space.discrete()) outcome.residuals = {std::sqrt(value / 2), std::sqrt(value / 2)};
      return outcome;
    };
    for (const bool noisy : {false, true}) {
      const Problem problem{.space = space, .noisy = noisy};
      ExpectExactResume(problem, StoppedAbove(bar, bowl), Affordable(240));
      ExpectExactResume(problem, StoppedAbove(bar, structured), Affordable(240));
    }
  }
}

TEST_P(Conformance, LearnsWhenAllButTheBestResultsAreStopped) {
  if (!Learns()) return;
  for (const Space& space : LearnableSpaces()) {
    const Objective bowl = Bowl(space);
    double best = kInfinity;
    Driver driver(GetParam(), {space}, [&](const Point& x) {
      const double value = bowl(x).value;
      if (value > best) return Stopped(best + (value - best) * (1 + std::sin(1e6 * value) / 5));
      return Outcome{best = value};
    });
    driver.optimizer().SetBudget(Affordable(900));
    driver.Run(Affordable(900), 2);
    Driver blind("random", {space}, bowl);
    blind.Run(Affordable(900));
    EXPECT_LT(best, blind.best().value);
  }
}

TEST_P(Conformance, NeverRepeatsAStoppedPoint) {
  for (const Space& space : LearnableSpaces()) {
    const Objective bowl = Bowl(space);
    std::set<Point> stopped;
    Objective objective = StoppedAbove(MedianValue(space, bowl), bowl);
    Driver driver(GetParam(), {.space = space, .noisy = !space.discrete()}, [&](const Point& x) {
      const Outcome outcome = objective(x);
      if (outcome.stopped_early && outcome.value < 0) {
        EXPECT_TRUE(stopped.insert(x).second);
      }
      return outcome;
    });
    driver.optimizer().SetBudget(Affordable(400));
    driver.optimizer().SetTarget(-1);
    driver.Run(Affordable(400), 3);
    EXPECT_GT(std::ssize(driver.points()), 10);
  }
}

TEST_P(Conformance, StoppedResultsAreNeitherFailuresNorEqual) {
  for (const Space& space : LearnableSpaces()) {
    for (const Outcome& outcome : {Stopped(), Stopped(1)}) {
      Driver driver(GetParam(), {.space = space, .options = {{"patience", {5.0}}}},
                    [&](const Point&) { return outcome; });
      driver.Run(20, 2);
      EXPECT_EQ(std::ssize(driver.points()), 20);
      EXPECT_EQ(driver.optimizer().Converged(), std::nullopt);
    }
  }
}

TEST(StoppedResultsTest, SearchesForAFrontTakeThem) {
  for (const std::string& algorithm : OpenEndedAlgorithms(2)) {
    const Space space = algorithm == "como-igo" ? SpaceOf(Bits{30}) : SpaceOf(Vector{3, {0}, {1}});
    const Objective bowls = Bowls(space, 2);
    for (const bool noisy : {false, true}) {
      Driver driver(algorithm, WithObjectives(2, {.space = space, .noisy = noisy}),
                    StoppedAbove(MedianValue(space, bowls), bowls));
      driver.Advance(25, 3);
      driver.Resume();
      driver.Run(50, 3);
      EXPECT_EQ(std::ssize(driver.points()), 50) << algorithm;
    }
  }
}

TEST(StoppedResultsTest, AFullResultReplacesAGuessAndAGuessNeverLeads) {
  const Space space = SpaceOf(Vector{2, {0}, {1}});
  for (const bool noisy : {false, true}) {
    Driver driver("auto", {.space = space, .noisy = noisy}, Bowl(space));
    Optimizer& optimizer = driver.optimizer();
    const Point stopped = {0.9, 0.9};
    optimizer.Import(stopped, Stopped(-100));
    optimizer.Import({0.2, 0.2}, {5});
    optimizer.Import({0.1, 0.8}, Stopped(-100));
    ASSERT_TRUE(driver.Ask());
    EXPECT_EQ(optimizer.Describe().center, (Point{0.2, 0.2}));
    optimizer.Import(stopped, {4});
    driver.Withdraw();
    ASSERT_TRUE(driver.Ask());
    if (!noisy) {
      EXPECT_EQ(optimizer.Describe().center, stopped);
    }
  }
}

TEST(StoppedResultsTest, GuessesDoNotSpoilAnExactModel) {
  const Space space = SpaceOf(Bits{30});
  const Objective bowl = Bowl(space);
  Driver driver("sparse-sngd", {space}, StoppedAbove(MedianValue(space, bowl), bowl));
  driver.Run(600);
  EXPECT_TRUE(driver.optimizer().Describe().model.value().exact);
}

TEST(StoppedResultsTest, ModelsReachALimitAmongStoppedResults) {
  const Space space = SpaceOf(Vector{3, {-2}, {2}});
  double best = kInfinity;
  Driver driver("auto", {.space = space, .constrained = true}, [&](const Point& x) {
    Outcome outcome{x[0] * x[0] + x[1] * x[1] + x[2] * x[2], {1 - x[0] - x[1] - x[2]}};
    if (outcome.value > 1.1 * best) return Stopped(outcome.value * (1 + std::sin(1e6 * x[0]) / 50));
    if (outcome.feasible()) best = std::min(best, outcome.value);
    return outcome;
  });
  driver.optimizer().SetBudget(60);
  driver.Run(60);
  EXPECT_NEAR(best, 1.0 / 3, 1e-3);
}

}  // namespace
}  // namespace natgrad
