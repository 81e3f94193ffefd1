#include <gtest/gtest.h>

#include <cmath>

#include "core/gaussian/run/in_flight_counter.h"
#include "tests/core/driver.h"

namespace natgrad {
namespace {

Driver StartOnACone(const std::string& algorithm = "cma-es") {
  const Problem problem{.space = SpaceOf(Vector{10, {-3}, {9}}),
                        .options = {{"population", {10.0}}, {"restarts", {0.0}}}};
  return {algorithm, problem, [](const Point& x) {
            Outcome outcome;
            for (const double element : x) outcome.value = std::hypot(outcome.value, element);
            return outcome;
          }};
}

TEST(FleetTest, ThePopulationFollowsAFleetThatGrowsAndShrinks) {
  Driver driver = StartOnACone();
  int total = 0;
  double best = 100;
  for (const auto& [workers, population] :
       {std::pair(1, 10), {40, 29}, {200, 99}, {16, 16}, {1, 10}}) {
    driver.Advance(total += 600, workers);
    EXPECT_NEAR(driver.optimizer().Describe().population, population, 1) << workers;
    EXPECT_LT(driver.best().value, best);
    best = driver.best().value;
  }
  EXPECT_GE(driver.optimizer().Describe().results_used, total - 11);
}

TEST(FleetTest, WorkersThatNeverAnswerStopCounting) {
  Driver driver = StartOnACone();
  Optimizer& optimizer = driver.optimizer();
  Ticket ticket = 0;
  while (ticket < 60) ASSERT_TRUE(optimizer.Propose(++ticket));
  while (optimizer.Describe().updates <= kMaxStaleness) {
    EXPECT_GE(optimizer.Describe().population, 30);
    const Point point = optimizer.Propose(++ticket).value();
    optimizer.Observe(ticket, point, {std::abs(point[0])});
  }
  optimizer.Withdraw(1);
  EXPECT_EQ(optimizer.Describe().population, 10);
}

TEST(FleetTest, AnUpdateTakesAWholeBatch) {
  for (const int batch : {10, 16, 100}) {
    Driver driver = StartOnACone();
    for (int round = 1; round <= 5; ++round) {
      driver.Run(round * batch, batch);
      EXPECT_EQ(driver.optimizer().Describe().updates, round);
      EXPECT_EQ(driver.optimizer().Describe().results_used, round * batch);
    }
  }
}

TEST(FleetTest, NoStrategyDiverges) {
  for (const char* algorithm : {"cma-es", "sep-cma-es", "lm-ma-es", "xnes", "snes"}) {
    for (const int workers : {10, 40, 200}) {
      Driver driver = StartOnACone(algorithm);
      driver.Run(20'000, workers);
      EXPECT_LT(driver.best().value, 1e-3) << algorithm << ", " << workers;
    }
  }
}

}  // namespace
}  // namespace natgrad
