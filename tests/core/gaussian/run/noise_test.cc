#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "core/gaussian/cma/cma_strategy.h"
#include "core/gaussian/noise/noise_control.h"
#include "core/incumbent/incumbent.h"
#include "tests/core/driver.h"

namespace natgrad {
namespace {

Outcome NoiseFreeSphere(const Point& x) {
  Outcome outcome;
  for (const double element : x) outcome.value += (element - 2) * (element - 2);
  return outcome;
}

Problem NoisyBox(uint64_t seed) {
  return {.space = SpaceOf(Vector{5, {-5}, {5}}), .seed = seed, .noisy = true};
}

struct Answers {
  Point recommended;
  Point luckiest;
  double estimate;
  int64_t repeats;  // Of the recommended point.
};

Answers SearchUnderNoise(const Objective& noisy, uint64_t seed, std::optional<int64_t> budget,
                         int workers = 1, const std::string& algorithm = "cma-es") {
  Incumbent incumbent(/*noisy=*/true);
  std::vector<Point> told;
  Driver driver(algorithm, NoisyBox(seed), [&](const Point& x) {
    const Outcome outcome = noisy(x);
    incumbent.Observe(std::ssize(told), x, outcome);
    told.push_back(x);
    return outcome;
  });
  driver.optimizer().SetBudget(budget);
  driver.Run(budget.value_or(200'000), workers);
  EXPECT_TRUE(budget ? told.size() == *budget : driver.optimizer().Converged().has_value());
  const Incumbent::Best best = incumbent.best().value();
  return {told[best.id], driver.best_point(), best.value, std::ranges::count(told, told[best.id])};
}

TEST(NoiseControlTest, IdleBlocksDoubleThePopulationAndBriskOnesHalveIt) {
  const std::unique_ptr<Strategy> strategy = CmaStrategy()(Eigen::VectorXd::Ones(5), 1);
  NoiseControl control(10, 5);
  const auto block = [&](double level) {
    std::vector<ScoredSample> ranked;
    ranked.reserve(control.population());
    for (int i = 0; i < control.population(); ++i) {
      ranked.push_back({Sample(5), {level + (i + 0.5) / control.population()}});
    }
    for (int update = 0; update < 10; ++update) {
      control.Record(ranked);
      control.Adapt(*strategy);
    }
    return control.population();
  };
  EXPECT_EQ(block(9), 10);
  EXPECT_EQ(block(8), 10);
  EXPECT_EQ(block(8), 20);
  EXPECT_EQ(strategy->Deviations(), Eigen::VectorXd::Constant(5, 4));
  EXPECT_FALSE(control.Converged(300, std::nullopt));
  EXPECT_EQ(block(8), 40);
  EXPECT_EQ(control.averaged_mean(), strategy->mean());
  EXPECT_TRUE(control.Converged(500, std::nullopt));
  EXPECT_TRUE(control.Converged(500, 1500));
  EXPECT_FALSE(control.Converged(500, 1499));
  EXPECT_EQ(block(7.8), 40);
  EXPECT_EQ(block(6), 20);
}

TEST(NoiseTest, TheRecommendedPointIsFarBetterThanTheLuckiestDraw) {
  for (const char* algorithm : {"cma-es", "sep-cma-es", "xnes"}) {
    for (const int workers : {1, 20}) {
      // Geometric means of the true values.
      double recommended = 1;
      double luckiest = 1;
      for (int seed = 1; seed <= 8; ++seed) {
        const Answers answers =
            SearchUnderNoise(WithNoise(NoiseFreeSphere, 1, seed), seed, 4000, workers, algorithm);
        recommended *= std::pow(NoiseFreeSphere(answers.recommended).value, 1.0 / 8);
        luckiest *= std::pow(NoiseFreeSphere(answers.luckiest).value, 1.0 / 8);
        EXPECT_NEAR(answers.estimate, NoiseFreeSphere(answers.recommended).value, 0.8);
      }
      EXPECT_LT(recommended, 0.1) << algorithm << workers;
      EXPECT_LT(recommended, luckiest / 1.5) << algorithm << workers;
    }
  }
}

TEST(NoiseTest, OutliersDoNotBecomeTheBest) {
  for (int seed = 1; seed <= 8; ++seed) {
    Random random(seed);
    const Objective objective = [&](const Point& x) {
      return Outcome{NoiseFreeSphere(x).value + 0.3 * random.Normal() / random.Normal()};
    };
    const Answers answers = SearchUnderNoise(objective, seed, 4000);
    EXPECT_LT(NoiseFreeSphere(answers.recommended).value, 0.2) << seed;
  }
}

TEST(NoiseTest, WithoutABudgetTheSearchEndsOnAMeasuredPoint) {
  const Answers answers = SearchUnderNoise(WithNoise(NoiseFreeSphere, 1), 1, std::nullopt);
  EXPECT_LT(NoiseFreeSphere(answers.recommended).value, 0.1);
  EXPECT_GE(answers.repeats, 10);
}

TEST(NoiseTest, RecommendsAFeasiblePointAtAWall) {
  const Objective walled = [](const Point& x) {
    return Outcome{NoiseFreeSphere(x).value, {x[0] - 1}};
  };
  for (int seed = 1; seed <= 5; ++seed) {
    const Answers answers = SearchUnderNoise(WithNoise(walled, 0.3, seed), seed, 4000);
    EXPECT_LE(answers.recommended[0], 1);
    EXPECT_LT(NoiseFreeSphere(answers.recommended).value, 1.15) << seed;
    EXPECT_GE(answers.repeats, 10);
  }
}

TEST(NoiseTest, AProblemWithoutNoiseIsHardlySlowed) {
  Problem exact = NoisyBox(1);
  exact.noisy = false;
  Driver plain("cma-es", exact, NoiseFreeSphere);
  Driver wary("cma-es", NoisyBox(1), NoiseFreeSphere);
  plain.Run(800);
  wary.Run(840);
  EXPECT_LE(wary.best().value, plain.best().value);
}

TEST(RepeatsTest, TheBudgetEndsWithTheCenterAndARaisedOneDoesAgain) {
  Driver driver("cma-es", NoisyBox(1), WithNoise(NoiseFreeSphere, 1));
  for (const auto& [budget, repeats] : {std::pair(100, 8), {400, 16}}) {
    driver.optimizer().SetBudget(budget);
    driver.Run(budget - 3);
    driver.Resume();
    driver.Run(budget);
    EXPECT_EQ(driver.points().back(), driver.optimizer().Describe().center);
    EXPECT_GE(std::ranges::count(driver.points(), driver.points().back()), repeats);
  }
}

}  // namespace
}  // namespace natgrad
