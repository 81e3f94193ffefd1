#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

#include "core/gaussian/cma/cma_strategy.h"
#include "core/gaussian/encoding/encoding.h"
#include "tests/core/mixed/studies.h"
#include "tests/support/status_matchers.h"

namespace natgrad {
namespace {

using ::testing::DoubleNear;
using ::testing::Each;
using ::testing::Lt;

const Options kOneRun = {{"restarts", {0.0}}};

// To 1e-8 without a restart.
std::vector<int> Counts(const std::vector<Parameter>& parameters, const Objective& objective,
                        const char* algorithm = "cma-es", int workers = 1) {
  const Space space = Unwrap(Space::Create(parameters));
  return OverSeeds([&](uint64_t seed) {
    Driver driver(algorithm, {.space = space, .seed = seed, .options = kOneRun}, objective);
    return EvaluationsTo(driver, 1e-8, 30'000, workers);
  });
}

std::vector<Parameter> Copies(int count, const ParameterKind& kind, int reals) {
  std::vector<Parameter> parameters = {Reals(reals)};
  for (int i = 0; i < count; ++i) parameters.push_back({"p" + std::to_string(i), kind});
  return parameters;
}

// The first `reals` variables are in a bowl, and the others are best at 1.
Objective BowlAndMisses(int reals, double condition) {
  return [=](const Point& x) {
    double sum = TiltedBowl(std::span(x).first(reals), condition);
    for (const double value : std::span(x).subspan(reals)) sum += std::abs(value - 1);
    return Outcome{sum};
  };
}

// Three reals whose optimum, and its value, depend on the variable after them. The best value of
// that variable is 4, and its optimum lies farthest from the start.
Outcome MovedOptimum(const Point& x) {
  const double center[] = {0, 1, -1.5, 2.5, -4};
  const int option = static_cast<int>(x[3]);
  return {TiltedBowl(std::span(x).first(3), 10, center[option]) + 0.1 * (4 - option)};
}

TEST(MixedSearchTest, RealsConvergeBesideManyDiscreteVariables) {
  EXPECT_THAT(Counts({Reals(5), {"bits", Bits{60}}}, BowlAndMisses(5, 1)), Each(Lt(3000)));
  EXPECT_THAT(Counts(Copies(10, Integer{-5, 9}, 10), BowlAndMisses(10, 1e6)), Each(Lt(12'000)));
  EXPECT_THAT(Counts(Copies(20, Choice{5}, 4), BowlAndMisses(4, 100)), Each(Lt(2500)));
}

TEST(MixedSearchTest, EveryStrategySearchesMixedSpaces) {
  const std::vector<Parameter> parameters = {
      Reals(4), {"n", Integer{-20, 20}}, {"bits", Bits{5}}, {"c", Choice{6}}};
  for (const char* algorithm : {"cma-es", "sep-cma-es", "lm-ma-es", "xnes", "snes"}) {
    EXPECT_THAT(Counts(parameters, BowlAndMisses(4, 1), algorithm), Each(Lt(2500))) << algorithm;
  }
}

// Each bit counts only once all before it are right, long after the reals have closed in.
TEST(MixedSearchTest, BitsThatMatterLateHaveNotFrozen) {
  const auto leading_ones = [](const Point& x) {
    const auto first_zero = std::find(x.begin() + 3, x.end(), 0);
    return Outcome{TiltedBowl(std::span(x).first(3), 1) + 1e-4 * (x.end() - first_zero)};
  };
  EXPECT_THAT(Counts({Reals(3), {"bits", Bits{12}}}, leading_ones), Each(Lt(2500)));
}

TEST(MixedSearchTest, FindsOneIntegerInAWideOrLogarithmicRange) {
  const auto objective = [](const Point& x) {
    return Outcome{TiltedBowl(std::span(x).first(2), 1) + std::abs(x[2] - 123'456'789) * 1e-6 +
                   std::abs(std::log(x[3] / 3)) + std::abs(std::log(x[4] / 654'321))};
  };
  EXPECT_THAT(Counts({Reals(2),
                      {"wide", Integer{-1e12, 1e12}},
                      {"few", Integer{1, 1e9, true}},
                      {"many", Integer{1, 1e9, true}}},
                     objective),
              Each(Lt(2200)));
}

TEST(MixedSearchTest, AnExcursionFindsAValueThatMovesTheOptimum) {
  EXPECT_THAT(Counts({Reals(3), {"c", Choice{5}}}, MovedOptimum), Each(Lt(5000)));
  EXPECT_THAT(Counts({Reals(3), {"c", Choice{5}}}, MovedOptimum, "cma-es", 30), Each(Lt(10'000)));
  EXPECT_THAT(Counts({Reals(3), {"n", Integer{0, 4}}}, MovedOptimum), Each(Lt(6000)));
}

TEST(MixedSearchTest, ARunEndsAtItsBestPointAfterItsExcursions) {
  const Space space = Unwrap(Space::Create({Reals(3), {"c", Choice{5}}}));
  Driver driver("cma-es", {.space = space, .options = kOneRun}, MovedOptimum);
  driver.Run(20'000);
  ASSERT_TRUE(driver.optimizer().Converged());
  EXPECT_NE(driver.points().back()[3], 4);
  EXPECT_THAT(*driver.optimizer().Describe().center,
              testing::Pointwise(DoubleNear(1e-6), {-4, -4, -4, 4}));
}

TEST(MixedSearchTest, ResumesExactlyAndIgnoresMonotoneChangesThroughExcursions) {
  const Space space = Unwrap(Space::Create({Reals(3), {"n", Integer{0, 4}}, {"c", Choice{2}}}));
  Driver plain("cma-es", {.space = space, .options = kOneRun}, MovedOptimum);
  Driver changed("cma-es", {.space = space, .options = kOneRun},
                 [](const Point& x) { return Outcome{std::ldexp(MovedOptimum(x).value, -300)}; });
  for (int total = 17; total < 6000; total += 17) {
    plain.Advance(total, 3);
    changed.Advance(total, 3);
    changed.Resume();
  }
  EXPECT_LT(plain.best().value, 1e-8);
  EXPECT_TRUE(plain.points() == changed.points());
}

TEST(MixedSearchTest, AMarginDoesNotLetTheStepSizeUnderflow) {
  Encoding encoding(SpaceOf(Bits{10}));
  const auto strategy = CmaStrategy()(encoding.start(), 1e-30);
  encoding.Confine(*strategy);
  EXPECT_GT(strategy->step_size(), 1e-20);
  EXPECT_GT(strategy->Deviations().minCoeff(), 0.4);
}

}  // namespace
}  // namespace natgrad
