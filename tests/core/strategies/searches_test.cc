// The algorithms for real spaces, through the registry.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

#include "core/gaussian/restart_schedule.h"
#include "core/registry.h"
#include "tests/core/driver.h"
#include "tests/support/status_matchers.h"

namespace natgrad {
namespace {

OptionValue Named(const char* word) { return {std::string(word)}; }

// Of condition 1e6, along the coordinates.
Outcome Stretched(const Point& x) {
  Outcome outcome;
  for (int i = 0; i < x.size(); ++i) {
    outcome.value += std::pow(1e6, i / (x.size() - 1.0)) * (x[i] - 1) * (x[i] - 1);
  }
  return outcome;
}

// Of condition 1e6, with its one long axis along (1, ..., 1).
Outcome ObliqueCigar(const Point& x) {
  double mean = 0;
  for (const double element : x) mean += element / x.size();
  Outcome outcome{x.size() * (mean - 1) * (mean - 1)};
  for (const double element : x) outcome.value += 1e6 * (element - mean) * (element - mean);
  return outcome;
}

double BestOf(const char* algorithm, int dimension, const Objective& objective, int evaluations,
              int workers = 1) {
  Driver driver(algorithm, {SpaceOf(Vector{dimension})}, objective);
  driver.Run(evaluations, workers);
  return driver.best().value;
}

TEST(RankBasedTest, MonotoneChangesOfTheObjectiveChangeNoPoint) {
  const Space real = SpaceOf(Vector{3, {-5}, {5}});
  const std::pair<const char*, Problem> searches[] = {
      {"cma-es", {real}},
      {"cma-es", {.space = real, .options = {{"restart_schedule", Named("bipop")}}}},
      {"sep-cma-es", {real}},
      {"lm-ma-es", {real}},
      {"xnes", {real}},
      {"snes", {real}},
      {"igo", {real}},
      {"igo", {.space = real, .options = {{"preset", Named("cross-entropy")}}}},
      {"igo", {SpaceOf(Bits{30})}},
      {"nelder-mead", {real}}};
  for (const auto& search : searches) {
    for (const int workers : {1, 7}) {
      const auto points = [&](double (*change)(double)) {
        Driver driver(search.first, search.second,
                      [=](const Point& x) { return Outcome{change(Stretched(x).value + 1e-99)}; });
        driver.optimizer().SetBudget(2500);
        driver.Run(2500, workers);
        return driver.points();
      };
      const std::vector<Point> plain = points([](double f) { return f; });
      ASSERT_EQ(plain.size(), 2500U);
      EXPECT_TRUE(points([](double f) { return 1e200 * f * f * f; }) == plain) << search.first;
      EXPECT_TRUE(points([](double f) { return std::log(f) - 50; }) == plain) << search.first;
      EXPECT_FALSE(points([](double f) { return -f; }) == plain) << search.first;
    }
  }
}

TEST(StrategiesTest, SeparableOnesLearnScales) {
  EXPECT_LT(BestOf("sep-cma-es", 30, Stretched, 8000), 1e-8);
  EXPECT_LT(BestOf("snes", 30, Stretched, 14'000), 1e-8);
}

TEST(StrategiesTest, TheOthersLearnAnObliqueDirection) {
  EXPECT_GT(BestOf("sep-cma-es", 5, ObliqueCigar, 7000), 1e-2);
  EXPECT_LT(BestOf("xnes", 5, ObliqueCigar, 4000), 1e-8);
  EXPECT_LT(BestOf("igo", 5, ObliqueCigar, 7000), 1e-8);
  EXPECT_LT(BestOf("lm-ma-es", 5, ObliqueCigar, 20'000), 1e-8);
}

TEST(StrategiesTest, LargeScaleOnesDescribeAndResumeTheLargestSpace) {
  for (const char* algorithm : {"sep-cma-es", "lm-ma-es"}) {
    const Problem problem{.space = SpaceOf(Vector{kMaxVariables}),
                          .options = {{"population", {4.0}}}};
    Driver driver(algorithm, problem, [](const Point& x) { return Outcome{x[0]}; });
    driver.Advance(10, 2);
    driver.Resume();
    driver.Run(14, 2);
    const Distribution distribution = driver.optimizer().Describe();
    EXPECT_EQ(distribution.updates, 3);
    EXPECT_EQ(distribution.gaussian->standard_deviations.size(), kMaxVariables);
    EXPECT_TRUE(distribution.gaussian->correlations.empty());
  }
}

TEST(StrategiesTest, RefusalsPointToTheLargeScaleOnes) {
  for (const char* algorithm : {"cma-es", "xnes", "igo"}) {
    EXPECT_THAT(MakeOptimizer(algorithm, {SpaceOf(Vector{4001})}),
                IsFieldError("algorithm", "sep-cma-es and lm-ma-es take up to 100000"));
  }
  EXPECT_THAT(MakeOptimizer("lm-ma-es", {.space = SpaceOf(Vector{kMaxVariables}),
                                         .options = {{"population", {101.0}}}}),
              IsFieldError("options.population", "from 2 to 100,"));
}

TEST(RestartScheduleTest, BipopBalancesDoublingsWithSmallNarrowRuns) {
  int large = 10;
  int large_sum = 0;
  int small_sum = 10;
  for (int restart = 1; restart < 60; ++restart) {
    const RunSize run = ScheduledRun(RestartSchedule::kBipop, {10, 2}, 10'000, restart, 1);
    if (small_sum > large_sum) {
      large *= 2;
      EXPECT_EQ(run.population, large);
      EXPECT_EQ(run.step_size, 2);
      large_sum += run.population;
    } else {
      EXPECT_THAT(run.population, testing::AllOf(testing::Ge(10), testing::Le(large / 2)));
      EXPECT_THAT(run.step_size, testing::AllOf(testing::Ge(0.02), testing::Lt(2)));
      small_sum += run.population;
    }
  }
  EXPECT_GE(large, 320);
}

TEST(RestartScheduleTest, TheOptionChoosesIt) {
  for (const auto& [name, third] : {std::pair{"ipop", 24}, {"bipop", 6}, {"constant", 6}}) {
    const Problem problem{.space = SpaceOf(Vector{2}),
                          .options = {{"restart_schedule", Named(name)}, {"restarts", {2.0}}}};
    Driver driver("cma-es", problem, Stretched);
    driver.Run(100'000);
    EXPECT_EQ(driver.optimizer().Describe().population, third) << name;
  }
}

}  // namespace
}  // namespace natgrad
