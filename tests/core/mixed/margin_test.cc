#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <numbers>
#include <numeric>

#include "core/gaussian/cma/cma_strategy.h"
#include "core/gaussian/encoding/encoding.h"
#include "core/space/search_axes.h"
#include "tests/core/mixed/studies.h"
#include "tests/support/status_matchers.h"

namespace natgrad {
namespace {

using ::testing::DoubleNear;
using ::testing::Pointwise;

// The chance that a normal number lies in the given direction past the end of the mean's level.
double ChanceBeyond(const LevelAxis& axis, double mean, double deviation, int direction) {
  const auto stays = [&](double z) {
    return axis.Value(mean + direction * z * deviation) == axis.Value(mean);
  };
  double inside = 0;
  double outside = 40;
  while (outside - inside > 1e-9) {
    const double middle = (inside + outside) / 2;
    (stays(middle) ? inside : outside) = middle;
  }
  return std::erfc(inside / std::numbers::sqrt2) / 2;
}

double ChanceToLeave(const LevelAxis& axis, double mean, double deviation) {
  return ChanceBeyond(axis, mean, deviation, -1) + ChanceBeyond(axis, mean, deviation, 1);
}

TEST(MarginTest, EveryConfinedDistributionKeepsItsLevelAndMayLeaveIt) {
  Random random(1);
  for (const Variable& variable :
       {Variable::Stepped(0, 1, 1), Variable::Stepped(-3, 4, 1), Variable::Stepped(0, 1e9, 1),
        Variable::Stepped(1, 1e6, 1, /*log=*/true), Variable::Stepped(0.5, 3, 0.25),
        Variable::Listed({1, 1.1, 47, 50, 1e4}, /*log=*/true)}) {
    for (const double escape : {0.08, 1e-4}) {
      const LevelAxis axis(variable, escape);
      for (int i = 0; i < 200; ++i) {
        double mean = random.Uniform(-3, 3);
        double deviation = std::pow(10, random.Uniform(-14, 1));
        const double value = axis.Value(mean);
        axis.Confine(mean, deviation);
        ASSERT_EQ(axis.Value(mean), value);
        const bool at_end = value == variable.lower() || value == variable.upper();
        ASSERT_GE(ChanceToLeave(axis, mean, deviation), 0.999 * escape / (at_end ? 2 : 1)) << value;
      }
    }
  }
}

TEST(MarginTest, ASettledVariableLeavesItsLevelNoMoreOftenThanItMust) {
  const LevelAxis axis(Variable::Stepped(0, 9, 1), 0.05);
  for (const auto& [value, chance] : {std::pair(0, 0.025), {4, 0.05}, {9, 0.025}}) {
    double mean = axis.Coordinate(value);
    double deviation = 1e-9;
    EXPECT_TRUE(axis.Confine(mean, deviation));
    EXPECT_NEAR(ChanceToLeave(axis, mean, deviation), chance, 2e-5);
  }
}

TEST(MarginTest, AWideDistributionIsLeftAlone) {
  double mean = 0.3;
  double deviation = 0.9;
  EXPECT_FALSE(LevelAxis(Variable::Stepped(0, 9, 1), 0.05).Confine(mean, deviation));
  EXPECT_EQ(std::pair(mean, deviation), std::pair(0.3, 0.9));
}

TEST(MarginTest, AChoiceKeepsItsOtherOptionsAndALongListMoreOfThem) {
  const Space space = Unwrap(Space::Create({{"short", Choice{3}}, {"long", Choice{101}}}));
  ChoiceProbabilities choices(space, 0.06, /*noisy=*/false);
  choices.Favour(std::vector{1, 0}, 1);
  EXPECT_THAT(choices.marginals()[0].probabilities,
              Pointwise(DoubleNear(1e-12), {0.03, 0.94, 0.03}));
  std::vector<double> expected(101, 0.0018);
  expected[0] = 0.82;
  EXPECT_THAT(choices.marginals()[1].probabilities, Pointwise(DoubleNear(1e-12), expected));
}

TEST(MarginTest, MostSamplesKeepAllSettledVariables) {
  for (const int count : {1, 10, 200}) {
    const Space space = Unwrap(Space::Create({{"bits", Bits{count}, {1}}, {"c", Choice{4}, {2}}}));
    Encoding encoding(space);
    const auto strategy = CmaStrategy()(encoding.start(), 1e-9);
    Random random(1);
    const Point settled = space.InitialOrSample(random);
    encoding.Favour(settled, 1);
    encoding.Confine(*strategy);
    double kept = 0;
    for (int i = 0; i < 4000; ++i) {
      kept += (encoding.Decode(strategy->Draw(random, 1).position(), random) == settled) / 4000.0;
    }
    const double escape = EscapeProbability(space);
    EXPECT_NEAR(kept, std::pow(1 - escape / 2, count) * (1 - escape), 0.02);
    EXPECT_GT(kept, 0.75);
  }
}

}  // namespace
}  // namespace natgrad
