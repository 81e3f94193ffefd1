// Constraints and noise, for every algorithm.
#include <gmock/gmock.h>

#include <cfloat>
#include <cmath>
#include <utility>

#include "core/incumbent/incumbent.h"
#include "tests/core/conformance.h"

namespace natgrad {
namespace {

// The bowl, with a linear constraint that cuts off its bottom, a flag, and a constraint that holds.
Objective ConstrainedBowl(const Space& space) {
  return [space, bowl = Bowl(space), target = Target(space)](const Point& x) {
    double sum = 0;
    for (const int i : space.free_variables()) {
      sum += (x[i] - target[i]) / space.variable(i).scale();
    }
    const double value = bowl(x).value;
    return Outcome{value, {1e6 * (0.3 - sum), value > 30 ? 1.0 : 0.0, -1 - value}};
  };
}

TEST_P(Conformance, ResumesExactlyWithConstraints) {
  for (const Space& space : LargeSpaces()) {
    ExpectExactResume({.space = space}, ConstrainedBowl(space), Affordable(600));
  }
}

TEST_P(Conformance, ResumesExactlyUnderNoise) {
  for (const Space& space : LargeSpaces()) {
    ExpectExactResume({.space = space, .noisy = true}, WithNoise(Bowl(space), 3), Affordable(600));
  }
}

// Until the target is confirmed, or for 3,000 results. Returns the best point if it was.
std::optional<Point> SearchForTarget(const std::string& algorithm, const Problem& problem,
                                     const Objective& objective, double target) {
  Incumbent incumbent(/*noisy=*/true);
  std::vector<Point> told;
  Driver driver(algorithm, problem, [&](const Point& x) {
    const Outcome outcome = objective(x);
    incumbent.Observe(std::ssize(told), x, outcome);
    told.push_back(x);
    return outcome;
  });
  driver.optimizer().SetBudget(3000);
  driver.optimizer().SetTarget(target);
  incumbent.SetTarget(target);
  for (int total = 1; total <= 3000 && !incumbent.target_is_confirmed(); ++total) {
    driver.Advance(total, 4);
    if (total == 50) driver.Resume();
  }
  if (!incumbent.target_is_confirmed()) return std::nullopt;
  return told[incumbent.best().value().id];
}

TEST_P(Conformance, ConfirmsATargetOnlyAtAPointThatMeetsIt) {
  for (const Space& space : LearnableSpaces()) {
    const Objective bowl = Bowl(space);
    // A target that one random point in twenty meets.
    Random random(1);
    std::vector<double> values(200);
    for (double& value : values) value = bowl(space.Sample(random)).value;
    std::ranges::sort(values);
    const double target = values[10] + 1e-3;
    const Objective noisy = WithNoise(bowl, (values[100] - target) / 10);
    const Objective flat = WithNoise([](const Point&) { return Outcome{0.5}; }, 1);
    for (const bool generational : {false, true}) {
      const Problem problem{.space = space, .noisy = true, .generational = generational};
      EXPECT_LE(bowl(SearchForTarget(GetParam(), problem, noisy, target).value()).value, target);
    }
    EXPECT_FALSE(SearchForTarget(GetParam(), {.space = space, .noisy = true}, flat, 0));
  }
}

TEST_P(Conformance, GenerationsDoNotDependOnWorkersWithConstraintsAndNoise) {
  for (const Space& space : LearnableSpaces()) {
    const auto points = [&](int workers) {
      const Objective constrained = ConstrainedBowl(space);
      // The noise is a function of the point, so that the order of results does not change it.
      Driver driver(GetParam(), {.space = space, .noisy = true, .generational = true},
                    [&](const Point& x) {
                      Outcome outcome = constrained(x);
                      outcome.value += std::sin(1e9 * outcome.value);
                      return outcome;
                    });
      driver.optimizer().SetBudget(Affordable(1000));
      driver.Run(Affordable(1000), workers);
      return driver.points();
    };
    const std::vector<Point> alone = points(1);
    EXPECT_EQ(std::ssize(alone), Affordable(1000));
    EXPECT_TRUE(points(7) == alone);
  }
}

TEST_P(Conformance, SurvivesHugeAndTinyConstraints) {
  for (const Space& space : LearnableSpaces()) {
    const Objective constrained = ConstrainedBowl(space);
    Driver driver(GetParam(), {space}, [&](const Point& x) {
      const Outcome outcome = constrained(x);
      const double level = std::tanh(outcome.constraints[0] / 1e7);
      return Outcome{DBL_MAX * std::tanh(outcome.value / 200 - 1),
                     {DBL_MAX * level, 1e-320 * level, 1e-300 * level}};
    });
    driver.Run(600, 3);
    EXPECT_TRUE(driver.best().feasible());
  }
}

}  // namespace
}  // namespace natgrad
