// What `auto` achieves with small budgets, on problems whose optimum is known exactly.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "absl/strings/str_format.h"
#include "core/registry.h"
#include "core/support/archive.h"
#include "tests/core/portfolio/landscapes.h"
#include "tests/support/status_matchers.h"

namespace natgrad {
namespace {

Driver RunAuto(const Problem& problem, const Objective& objective, int budget, int workers = 1) {
  Driver driver("auto", problem, objective);
  driver.optimizer().SetBudget(budget);
  driver.Run(budget, workers);
  return driver;
}

double FiveDigits(double number) { return std::stod(absl::StrFormat("%.5g", number)); }

// The sum of six variables on a ball of radius 1/2 around (1, ..., 1), which fills a millionth of
// the space below. The least value is 6 - sqrt(6) / 2.
Outcome SumOnSmallBall(const Point& x) {
  Outcome outcome{0, {-0.25}};
  for (const double element : x) {
    outcome.value += element;
    outcome.constraints[0] += std::pow(element - 1, 2);
  }
  return outcome;
}

// The residuals of `count` exact measurements of 2 exp(-t / 3) + 1/2, plus an alternating error.
Objective Decay(int count, double error) {
  return [count, error](const Point& x) {
    Outcome outcome;
    for (int i = 0; i < count; ++i) {
      const double t = 10.0 * i / count;
      const double measured = 2 * std::exp(-t / 3) + 0.5 + (i % 2 == 0 ? error : -error);
      outcome.residuals.push_back(x[0] * std::exp(-t / x[1]) + x[2] - measured);
      outcome.value += std::pow(outcome.residuals.back(), 2);
    }
    return outcome;
  };
}

Space DecaySpace() {
  return Unwrap(Space::Create(
      {{"height", Real{0.1, 100, true}}, {"time", Real{0.1, 20, true}}, {"floor", Real{-2, 5}}}));
}

TEST(ModelPhaseTest, FindsATinyFeasibleRegionAndItsOptimumFromFiveDigitsOnEightWorkers) {
  const auto printed = [](const Point& x) {
    const Outcome exact = SumOnSmallBall(x);
    return Outcome{FiveDigits(exact.value), {FiveDigits(exact.constraints[0] + 0.25) - 0.25}};
  };
  const Driver driver = RunAuto({SpaceOf(Vector{6, {-4}, {3}})}, printed, 130, 8);
  EXPECT_TRUE(driver.best().feasible());
  EXPECT_NEAR(driver.best().value, 6 - std::sqrt(6) / 2, 5e-3);
}

TEST(ModelPhaseTest, FindsTheTwoConstraintsThatBindAmongAThousand) {
  const auto polygon = [](const Point& x) {
    Outcome outcome{-x[0] - x[1], {x[0] - 0.3, x[1] - 0.6}};
    for (int i = 2; i < 1000; ++i) {
      outcome.constraints.push_back(std::cos(i) * x[0] + std::sin(i) * x[1] - 1);
    }
    return outcome;
  };
  EXPECT_NEAR(RunAuto({SpaceOf(Vector{2, {-2}, {3}})}, polygon, 25).best().value, -0.9, 1e-4);
}

TEST(ModelPhaseTest, SeesThroughRoughness) {
  const auto rough = [](const Point& x) {
    const double smooth = TiltedEllipsoid(x, 100).value;
    return Outcome{smooth + 0.01 * std::sin(1e7 * smooth)};
  };
  const Driver driver = RunAuto({SpaceOf(Vector{5, {-5}, {5}})}, rough, 80);
  EXPECT_LT(TiltedEllipsoid(driver.best_point(), 100).value, 0.02);
}

TEST(ModelPhaseTest, UnderNoiseTheCenterIsMoreExactThanAnyOneResult) {
  const auto bowl = [](const Point& x) { return TiltedEllipsoid(x, 4); };
  Driver driver =
      RunAuto({.space = SpaceOf(Vector{3, {-5}, {5}}), .noisy = true}, WithNoise(bowl, 1), 120, 4);
  EXPECT_LT(bowl(driver.optimizer().Describe().center.value()).value, 0.3);
}

TEST(ModelPhaseTest, SolvesIntegersListedValuesAndAChoiceWithReals) {
  const Space space =
      Unwrap(Space::Create({{"turns", Integer{1, 30}},
                            {"gauge", Real{0.1, 5, true, {}, {0.1, 0.22, 0.47, 1, 2.2, 4.7}}},
                            {"material", Choice{3}},
                            {"shape", Vector{2, {-3}, {3}}}}));
  const auto cost = [](const Point& x) {
    const double material = x[2] == 1 ? 0 : 1;
    return Outcome{std::pow((x[0] - 21) / 5, 2) + std::pow(std::log(x[1] / 2.2), 2) + material +
                       std::pow(x[3] - x[0] / 21, 2) + std::pow(x[4] - 2, 2),
                   {x[4] - 1}};
  };
  const Driver driver = RunAuto({space}, cost, 80);
  EXPECT_EQ(Point(driver.best_point().begin(), driver.best_point().begin() + 3),
            (Point{21, 2.2, 1}));
  EXPECT_NEAR(driver.best().value, 1, 1e-3);
}

TEST(ModelPhaseTest, SolvesARotationInAFewDozenResults) {
  const Space space = SpaceOf(Curved{Curved::Kind::kRotation, 3});
  const auto misfit = [target = Point{0, 0, 1, 1, 0, 0, 0, 1, 0}](const Point& x) {
    Outcome outcome;
    for (int i = 0; i < 9; ++i) outcome.value += std::pow(x[i] - target[i], 2);
    return outcome;
  };
  EXPECT_LT(RunAuto({space}, misfit, 45).best().value, 1e-4);
}

TEST(ModelPhaseTest, StartsInAFailingRegionAndEndsNearItsEdge) {
  const auto bowl = [](const Point& x) {
    if (x[0] < 1 || x[1] < 0.5) return Outcome::Failure();
    return Outcome{std::pow(x[0] - 1.1, 2) + std::pow(x[1] - 2, 2) + x[2] * x[2]};
  };
  EXPECT_LT(RunAuto({SpaceOf(Vector{3, {-4}, {4}})}, bowl, 80).best().value, 1e-4);
}

TEST(ModelPhaseTest, SearchesAPlateauWidelyWhateverTheBudget) {
  const auto penalized = [](const Point& x) {
    double squares = 0;
    for (const double element : x) squares += std::pow(element - 3, 2);
    return Outcome{squares < 4 ? squares : 1e20};
  };
  for (const int budget : {900, 100'000}) {
    Driver driver("auto", {SpaceOf(Vector{4, {-5}, {5}})}, penalized);
    EXPECT_LT(EvaluationsUntil(1e-3, std::move(driver), budget), 900);
  }
}

TEST(ModelPhaseTest, SearchesANoisyPlateauWidely) {
  const auto well = [](const Point& x) {
    return Outcome{std::min(0.0, std::hypot(x[0] - 0.85, x[1] - 0.15, x[2] - 0.8) - 0.2)};
  };
  for (uint64_t seed = 0; seed < 5; ++seed) {
    const Problem problem{.space = SpaceOf(Vector{3, {0}, {1}}), .seed = seed, .noisy = true};
    EXPECT_LT(EvaluationsUntil(-1e-9, {"auto", problem, well}, 250), 250);
  }
}

// An eighth of the space passes, all of it where the value is high.
TEST(ModelPhaseTest, FindsWhereALimitThatIsOnlyAFlagHolds) {
  const auto flagged = [](const Point& x) {
    return Outcome{x[0] + x[1] + x[2], {x[0] * x[1] * x[2] > 0.3 ? -1.0 : 1.0}};
  };
  for (uint64_t seed = 0; seed < 10; ++seed) {
    const Problem problem{.space = SpaceOf(Vector{3, {0}, {1}}), .seed = seed};
    EXPECT_LT(EvaluationsUntil(3, {"auto", problem, flagged}, 100), 60);
  }
}

TEST(ModelPhaseTest, ToldGradientsSolveTwelveVariablesInFewerResultsThanAQuadraticHasTerms) {
  const auto bowl = [](const Point& x) {
    Outcome outcome;
    for (int i = 0; i < x.size(); ++i) {
      outcome.value += (i + 1) * (std::cosh(Displaced(x, i)) - 1);
      outcome.gradient.push_back((i + 1) * std::sinh(Displaced(x, i)));
    }
    return outcome;
  };
  EXPECT_LT(RunAuto({SpaceOf(Vector{12, {-5}, {5}})}, bowl, 40).best().value, 1e-6);
}

TEST(ModelPhaseTest, ResidualsGiveAPerfectFitInAFewSteps) {
  const Driver driver = RunAuto({DecaySpace()}, Decay(20, 0), 25);
  EXPECT_NEAR(driver.best_point()[1], 3, 1e-4);
}

// The errors cancel in pairs, so the best fit is the true curve to within 1e-4.
TEST(ModelPhaseTest, ASketchOfManyResidualsDoesNotBiasTheFit) {
  const Driver driver = RunAuto({DecaySpace()}, Decay(100'000, 0.1), 40);
  EXPECT_NEAR(driver.best_point()[1], 3, 1e-3);
}

TEST(ModelPhaseTest, HandsOverWhenTheBudgetAllowsAndTheSuccessorPolishes) {
  Driver driver("auto", {.space = SpaceOf(Vector{6, {-4}, {3}}), .constrained = true},
                SumOnSmallBall);
  driver.optimizer().SetBudget(5000);
  EXPECT_NE(driver.optimizer().Prepare(1), nullptr);
  EXPECT_EQ(driver.optimizer().Describe().population, 1);
  driver.Run(900);
  EXPECT_EQ(driver.optimizer().Prepare(1), nullptr);
  EXPECT_GT(driver.optimizer().Describe().population, 1);
  EXPECT_NEAR(driver.best().value, 6 - std::sqrt(6) / 2, 1e-8);
}

TEST(ModelPhaseTest, APreparedProposalIsTheOneThatProposeWouldCompute) {
  const Problem problem{SpaceOf(Vector{6, {-4}, {3}})};
  Driver direct("auto", problem, SumOnSmallBall);
  Driver prepared("auto", problem, SumOnSmallBall);
  for (int round = 0; round < 10; ++round) {
    prepared.optimizer().Adopt(prepared.optimizer().Prepare(3)());
    for (Driver* driver : {&direct, &prepared}) {
      for (int i = 0; i < 3; ++i) driver->Ask();
      for (int i = 0; i < 2; ++i) driver->Tell();
    }
  }
  EXPECT_EQ(prepared.points(), direct.points());
  EXPECT_EQ(Archive::Save(prepared.optimizer()), Archive::Save(direct.optimizer()));
}

}  // namespace
}  // namespace natgrad
