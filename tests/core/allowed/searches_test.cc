// Long searches with rules, against optima that are known exactly.
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "core/space/formulas/rules.h"
#include "tests/core/driver.h"
#include "tests/support/status_matchers.h"

namespace natgrad {
namespace {

Driver SearchUntil(const std::string& algorithm, const Problem& problem, const Objective& objective,
                   double target, int budget) {
  Driver driver(algorithm, problem, objective);
  driver.optimizer().SetBudget(budget);
  for (int total = 1; total <= budget && (driver.best().failed || driver.best().value > target);
       ++total) {
    driver.Run(total);
  }
  return driver;
}

TEST(RuledSearchTest, AutoEndsExactlyOnAFaceOfALargeMixture) {
  const Objective objective = [](const Point& x) {
    Outcome outcome;
    for (int i = 0; i < 70; ++i) outcome.value += i < 4 ? (i + 1) * std::pow(x[i] - 0.25, 2) : x[i];
    return outcome;
  };
  const Driver driver = SearchUntil("auto", {SpaceOf(Mixture{70})}, objective, 1e-10, 10'000);
  EXPECT_LT(driver.best().value, 1e-10);
  EXPECT_EQ(std::ranges::count(driver.best_point(), 0.0), 66);
}

// By the inequality of the arithmetic and geometric means, the least sum is 6.
TEST(RuledSearchTest, CmaEsFollowsACurvedBoundaryToManyDigits) {
  const Space space = RuledSpace({{"x", Vector{6, {0.01}, {10}}}}, {"sum(log(x)) >= 0"});
  const Objective cost = [](const Point& x) {
    return Outcome{3 * (x[0] + x[1] + x[2]) + (x[3] + x[4] + x[5]) / 3};
  };
  EXPECT_NEAR(SearchUntil("cma-es", {space}, cost, 6 + 1e-9, 3000).best().value, 6, 1e-9);
}

TEST(RuledSearchTest, CmaEsLeavesABranchThatOnlyLooksBestAtFirst) {
  const Space space = RuledSpace({{"k", Choice{3}},
                                  {"a", Vector{4, {-5}, {5}}, {}, "k == 0"},
                                  {"b", Vector{4, {-5}, {5}}, {}, "k == 1"},
                                  {"c", Real{-5, 5}}});
  const Objective objective = [](const Point& x) {
    const auto branch = static_cast<int>(x[0]);
    Outcome outcome{std::pow(x[9] - 1, 2) + (branch == 2 ? 3 : 1 - branch)};
    for (int i = 0; i < 4 && branch < 2; ++i)
      outcome.value += std::pow(x[1 + 4 * branch + i] - 2, 2);
    return outcome;
  };
  for (const uint64_t seed : {1, 2, 3}) {
    EXPECT_LT(SearchUntil("cma-es", {space, seed}, objective, 1e-8, 6000).best().value, 1e-8);
  }
}

// Trying every swap of the optimum once would already take 3,600 evaluations.
TEST(RuledSearchTest, AutoChoosesTheBestKOfN) {
  Point costs(200);
  std::iota(costs.begin(), costs.end(), 0);
  Random(1).Shuffle(costs);
  const Objective total = [&](const Point& x) {
    return Outcome{std::inner_product(x.begin(), x.end(), costs.begin(), 0.0)};
  };
  const Space space = RuledSpace({{"x", Bits{200}}}, {"sum(x) == 20"});
  EXPECT_EQ(SearchUntil("auto", {space}, total, 190, 2000).best().value, 190);
}

TEST(RuledSearchTest, TheFirstGuessIsKeptAndTheOtherParametersGiveWay) {
  const Space space = RuledSpace({{"a", Real{0, 10}, {2.9}}, {"b", Real{0, 10}}}, {"a + b <= 3"});
  Driver driver("cma-es", {space}, [](const Point& x) { return Outcome{x[1]}; });
  driver.Run(1);
  EXPECT_EQ(driver.points().at(0)[0], 2.9);
}

// Interval arithmetic leaves out little of a remainder, so counting would try nearly every level.
TEST(RuledSearchTest, TheSweepCountsPointsThatWereTooHardToCountAtFirst) {
  const Space space = RuledSpace({{"n", Integer{0, 399'999}}}, {"n % 50000 == 7"});
  ASSERT_EQ(Unwrap(AllowedPoints::Create(space, {}, 0)).count(), std::nullopt);
  Driver driver("random", {space}, [](const Point& x) { return Outcome{x[0]}; });
  driver.Run(100);
  EXPECT_EQ(driver.points().size(), 8U);
  EXPECT_EQ(driver.optimizer().Converged().value().message, "all 8 allowed points have been tried");
}

}  // namespace
}  // namespace natgrad
