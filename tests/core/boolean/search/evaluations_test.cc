// What the Boolean searches find, and in how many evaluations, on fixed seeds.
#include <gmock/gmock.h>

#include "core/registry.h"
#include "tests/core/boolean/search/landscapes.h"
#include "tests/support/status_matchers.h"

namespace natgrad {
namespace {

// The least value that long chains on the function itself find.
double GroundEnergy(const Polynomial& glass, int spins) {
  Random random(9);
  GibbsSampler sampler(Scaled(glass, -1), spins);
  double least = 0;
  for (int chain = 0; chain < 10; ++chain) {
    sampler.Maximize({.first = 3, .last = 0.3}, 1000, random);
    least = std::min(least, -sampler.value());
  }
  return least;
}

class GlassTest : public testing::Test {
 protected:
  Random random_{1};
  const Polynomial glass_ = TorusGlass(8, random_);
  const double ground_ = GroundEnergy(glass_, 64);
  const Problem problem_{SpaceOf(Spins{64})};
};

TEST_F(GlassTest, SparseSngdLearnsEveryCouplingAndStops) {
  Driver driver("sparse-sngd", problem_, ObjectiveOf(glass_));
  driver.Run(5000);
  EXPECT_LT(driver.points().size(), 800U);
  EXPECT_EQ(driver.best().value, ground_);
  const LearnedModel model = driver.optimizer().Describe().model.value();
  EXPECT_TRUE(model.exact && !model.of_ranks);
  EXPECT_NEAR(model.held_out_r2.value(), 1, 1e-9);
  Polynomial difference = Scaled(glass_, -1);
  difference.insert(difference.end(), model.polynomial.begin(), model.polynomial.end());
  for (const Term& term : Simplified(difference)) EXPECT_NEAR(term.coefficient, 0, 1e-6);
}

TEST_F(GlassTest, DistortionAndNoiseCostLittleAndTheModelIsNotCalledExactUnderNoise) {
  const Objective energy = ObjectiveOf(glass_);
  Driver distorted("sparse-sngd", problem_,
                   [&](const Point& x) { return Outcome{-std::exp(-energy(x).value / 5)}; });
  EXPECT_LT(EvaluationsToReach(distorted, -std::exp(-ground_ / 5), 5000), 900);

  Driver noisy("sparse-sngd", {.space = problem_.space, .noisy = true},
               [&](const Point& x) { return Outcome{energy(x).value + random_.Normal()}; });
  noisy.Run(900);
  EXPECT_EQ(energy(noisy.best_point()).value, ground_);
  EXPECT_FALSE(noisy.optimizer().Describe().model.value().exact);
}

TEST_F(GlassTest, AFleetNeedsFewMoreEvaluations) {
  for (const char* algorithm : {"sparse-sngd", "auto"}) {
    for (const int workers : {1, 50}) {
      Driver driver(algorithm, problem_, ObjectiveOf(glass_));
      EXPECT_LT(EvaluationsToReach(driver, ground_, 5000, workers), 1200) << algorithm << workers;
    }
  }
}

TEST_F(GlassTest, AutoAnnealsWhenTheBudgetIsTooSmallForAModel) {
  const auto points = [&](const char* algorithm) {
    Driver driver(algorithm, problem_, ObjectiveOf(glass_));
    driver.optimizer().SetBudget(400);
    driver.Run(400);
    return driver.points();
  };
  EXPECT_TRUE(points("auto") == points("annealing"));
}

TEST(BooleanAutoTest, SolvesWhatNeedsLinkageAndWhatHasNoSparseModel) {
  Driver traps("auto", {SpaceOf(Spins{40})}, Traps);
  EXPECT_LT(EvaluationsToReach(traps, 0, 10'000), 1800);
  Driver leading("auto", {SpaceOf(Spins{60})}, SpinsAfterTheFirstDown);
  EXPECT_LT(EvaluationsToReach(leading, 0, 10'000), 1500);
  Driver sum("auto", {SpaceOf(Spins{100})},
             [](const Point& x) { return Outcome{std::reduce(x.begin(), x.end())}; });
  EXPECT_LT(EvaluationsToReach(sum, -100, 10'000), 110);
}

TEST(BooleanAutoTest, AModelOfTooManySpinsIsRefused) {
  EXPECT_THAT(MakeOptimizer("sparse-sngd", {SpaceOf(Spins{4001})}),
              IsFieldError("algorithm", "at most 4000 dimensions, but the space has 4001"));
}

}  // namespace
}  // namespace natgrad
