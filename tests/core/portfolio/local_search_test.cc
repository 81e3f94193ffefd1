#include <gtest/gtest.h>

#include "core/local/line_search.h"
#include "core/local/quasi_newton.h"
#include "core/local/separable_search.h"
#include "tests/core/portfolio/landscapes.h"

namespace natgrad {
namespace {

struct Finish {
  int evaluations = 0;
  double best = kInfinity;
};

Finish RunToItsEnd(StagedSearch& search, const Objective& objective) {
  Finish finish;
  while (const auto position = search.Propose(finish.evaluations + 1)) {
    const Outcome outcome = objective(Point(position->begin(), position->end()));
    if (!outcome.failed) finish.best = std::min(finish.best, outcome.value);
    search.Observe(++finish.evaluations, outcome);
  }
  EXPECT_TRUE(search.finished());
  return finish;
}

Finish Descend(int dimension, const Objective& objective) {
  Random random(1);
  QuasiNewton descent(Eigen::VectorXd::Zero(dimension), random);
  return RunToItsEnd(descent, objective);
}

TEST(LineSearchTest, TheSecondStepOnAParabolaIsItsVertex) {
  for (const double vertex : {0.05, 0.7, 6.0}) {
    LineSearch line(vertex * vertex, -2 * vertex, 100);
    int steps = 0;
    for (; line.next(); ++steps) line.Record(std::pow(*line.next() - vertex, 2));
    EXPECT_EQ(steps, 2);
    EXPECT_NEAR(line.best().at, vertex, 1e-12);
  }
}

TEST(LineSearchTest, BacksAwayFromFailuresAndKeepsToTheLongestStep) {
  LineSearch failing(0, -1, 100);
  while (const auto step = failing.next()) failing.Record(*step > 0.3 ? kInfinity : -*step);
  EXPECT_NEAR(failing.best().at, 0.16, 1e-12);

  LineSearch endless(0, -1, 7);
  while (const auto step = endless.next()) endless.Record(-*step);
  EXPECT_EQ(endless.best().at, 7);
}

TEST(QuasiNewtonTest, ConditioningCostsLittle) {
  for (const double condition : {1e2, 1e6, 1e12}) {
    const Finish finish = Descend(8, [&](const Point& x) { return TiltedEllipsoid(x, condition); });
    EXPECT_LT(finish.best, 1e-12) << condition;
    EXPECT_LT(finish.evaluations, 800) << condition;
  }
}

TEST(QuasiNewtonTest, DescendsThroughOutputOfSixDigits) {
  const Finish finish = Descend(6, [](const Point& x) {
    return Outcome{std::round((100 + BentValley(x).value) * 1e3) / 1e3};
  });
  EXPECT_LT(finish.best, 100.01);
}

TEST(QuasiNewtonTest, EndsAtOnceOnAPlateauOrAFailedStart) {
  EXPECT_EQ(Descend(5, [](const Point&) { return Outcome{3}; }).evaluations, 11);
  EXPECT_EQ(Descend(5, [](const Point&) { return Outcome::Failure(); }).evaluations, 1);
}

TEST(SeparableSearchTest, SolvesASumAndGivesUpOnInteractionsAfterOneStage) {
  const Eigen::VectorXd final_values = Eigen::VectorXd::Constant(6, 5);
  SeparableSearch sum(final_values / 2, -final_values, final_values);
  EXPECT_LT(RunToItsEnd(sum, Ripples).best, 1e-8);

  SeparableSearch coupled(final_values / 2, -final_values, final_values);
  EXPECT_EQ(RunToItsEnd(coupled, BentValley).evaluations, 8);
}

}  // namespace
}  // namespace natgrad
