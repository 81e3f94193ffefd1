// Whole runs on models with interactions.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "core/boolean/gibbs_sampler.h"
#include "tests/core/boolean/sngd/objectives.h"

namespace natgrad {
namespace {

// By annealing with the couplings known, far longer than any chain of the search.
double GroundEnergy(const Polynomial& glass, int size) {
  GibbsSampler sampler(Scaled(glass, -1), size);
  Random random(1);
  sampler.Maximize({1.6, 0.3}, 10'000, random);
  return -sampler.value();
}

Polynomial Chain(int size) {
  Polynomial chain;
  for (int i = 1; i < size; ++i) chain.push_back({{i - 1, i}, i % 3 == 1 ? 1.0 : -1.0});
  return chain;
}

Problem SpinProblem(int size, Options options) {
  return {.space = SpaceOf(Spins{size}), .options = std::move(options)};
}

void ExpectExactly(const Distribution& distribution, const Polynomial& objective) {
  ASSERT_TRUE(distribution.model);
  EXPECT_TRUE(distribution.model->exact);
  EXPECT_FALSE(distribution.model->of_ranks);
  Polynomial error = Scaled(objective, -1);
  for (const Term& term : distribution.model->polynomial) error.push_back(term);
  for (const Term& term : Simplified(error)) EXPECT_NEAR(term.coefficient, 0, 1e-5);
}

TEST(SngdInteractionsTest, TheTrueEdgesGiveTheGroundStateAndCouplingsOfAGlass) {
  for (const uint64_t seed : {1, 2, 3}) {
    const Polynomial glass = RandomGlass(10, seed);
    Driver driver("sngd", SpinProblem(100, {{"monomials", NamesOf(SupportOf(glass))}}),
                  ObjectiveOf(glass));
    driver.Run(320);
    EXPECT_EQ(driver.best().value, GroundEnergy(glass, 100));
    const Distribution distribution = driver.optimizer().Describe();
    ExpectExactly(distribution, glass);
    EXPECT_NEAR(distribution.model->held_out_r2.value(), 1, 1e-6);
  }
}

TEST(SngdInteractionsTest, GainsGroundWithFewerResultsThanParameters) {
  const Polynomial glass = RandomGlass(10, 4);
  Driver driver("sngd", SpinProblem(100, {{"graph", NamesOf(SupportOf(glass))}}),
                ObjectiveOf(glass));
  driver.Run(280);
  // Uniform points have the standard deviation 14.
  EXPECT_LT(driver.best().value, -5 * 14);
  EXPECT_FALSE(driver.optimizer().Describe().model.value().exact);
}

TEST(SngdInteractionsTest, RanksTakeOverFromDistortedHugeOrFailingValues) {
  const Polynomial glass = RandomGlass(6, 5);
  const Objective energy = ObjectiveOf(glass);
  const std::vector<Objective> objectives = {
      [&](const Point& x) { return Outcome{-std::exp(-energy(x).value / 2)}; },
      [&](const Point& x) { return Outcome{DBL_MAX * std::pow(energy(x).value / 72, 9)}; },
      [&](const Point& x) { return energy(x).value > 0 ? Outcome::Failure() : energy(x); }};
  for (const Objective& objective : objectives) {
    Driver driver("sngd", SpinProblem(36, {{"monomials", NamesOf(SupportOf(glass))}}), objective);
    driver.Run(150);
    EXPECT_TRUE(driver.optimizer().Describe().model.value().of_ranks);
    driver.Run(400);
    EXPECT_EQ(energy(driver.best_point()).value, GroundEnergy(glass, 36));
  }
}

TEST(SngdInteractionsTest, LearnsTheEdgesOfAGlassWithAFleet) {
  const Polynomial glass = RandomGlass(6, 6);
  Driver driver("sngd", SpinProblem(36, {{"model", Text("learned")}}), ObjectiveOf(glass));
  driver.Run(700, 30);
  EXPECT_EQ(driver.best().value, GroundEnergy(glass, 36));
  ExpectExactly(driver.optimizer().Describe(), glass);
}

// Independent spins settle into domains along a chain, but its bonds are independent variables.
TEST(SngdInteractionsTest, ATransformationSolvesAChainThatIndependenceDoesNot) {
  const Polynomial chain = Chain(60);
  Driver plain("sngd", SpinProblem(60, {}), ObjectiveOf(chain));
  Driver transformed("sngd", SpinProblem(60, {{"model", Text("transformed")}}), ObjectiveOf(chain));
  plain.Run(700);
  transformed.Run(700);
  EXPECT_GT(plain.best().value, -59);
  EXPECT_EQ(transformed.best().value, -59);
}

TEST(SngdInteractionsTest, AnExactModelOutlivesARestartButNotAMiss) {
  const Polynomial glass = RandomGlass(4, 7);
  double offset = 0;
  Driver driver("sngd", SpinProblem(16, {{"monomials", NamesOf(SupportOf(glass))}}),
                [&](const Point& x) { return Outcome{ObjectiveOf(glass)(x).value + offset}; });
  for (int total = 1; driver.optimizer().Describe().restarts == 0; ++total) {
    ASSERT_LT(total, 2000);
    driver.Run(total);
  }
  driver.Resume();
  ExpectExactly(driver.optimizer().Describe(), glass);
  offset = 1;
  driver.Import(Point(16, 1));
  EXPECT_FALSE(driver.optimizer().Describe().model.value_or(LearnedModel()).exact);
}

TEST(SngdInteractionsTest, EveryModelResumesExactlyAndEndsByItself) {
  const Polynomial glass = RandomGlass(4, 8);
  const OptionValue edges = NamesOf(SupportOf(glass));
  const std::vector<Options> variants = {
      {{"graph", edges}, {"pool", Text("best")}, {"max_kl", {2.0}}},
      {{"monomials", edges}, {"estimator", Text("regression")}, {"selection", {0.7}}},
      {{"monomials", edges}, {"gradient", Text("vanilla")}, {"sweeps", {3.0}}},
      {{"model", Text("learned")}, {"hierarchical", {true}}, {"max_order", {2.0}}},
      {{"model", Text("transformed")}, {"max_kl", {1.0}}, {"max_order", {2.0}}}};
  for (Options options : variants) {
    options["restarts"] = {1.0};
    const auto points = [&](bool resume) {
      Driver driver("sngd", SpinProblem(16, options), ObjectiveOf(glass));
      for (int total = 1; total < 20'000; total += 1 + total / 4) {
        driver.Advance(total, 4);
        if (total % 4 == 1 && driver.in_flight() > 0) driver.Withdraw();
        if (resume) driver.Resume();
      }
      EXPECT_TRUE(driver.optimizer().Converged());
      EXPECT_EQ(driver.best().value, GroundEnergy(glass, 16));
      return driver.points();
    };
    EXPECT_TRUE(points(true) == points(false));
  }
}

std::vector<Options> EveryModelWithInteractions(const Polynomial& objective) {
  const OptionValue edges = NamesOf(SupportOf(objective));
  return {{{"graph", edges}},
          {{"monomials", edges}},
          {{"model", Text("learned")}},
          {{"model", Text("transformed")}}};
}

TEST(SngdInteractionsTest, EveryModelSolvesAChainWithAFleetLargerThanItsPopulation) {
  for (const Options& options : EveryModelWithInteractions(Chain(40))) {
    Driver driver("sngd", SpinProblem(40, options), ObjectiveOf(Chain(40)));
    driver.Advance(200, 200);
    EXPECT_EQ(driver.in_flight(), 200);
    for (int total = 200; total <= 1500 && driver.best().value != -39; ++total) {
      driver.Advance(total, 200);
    }
    EXPECT_EQ(driver.best().value, -39);
  }
}

TEST(SngdInteractionsTest, GenerationsOfEveryModelDoNotDependOnWorkers) {
  const Polynomial glass = RandomGlass(5, 11);
  for (const Options& options : EveryModelWithInteractions(glass)) {
    Problem problem = SpinProblem(25, options);
    problem.generational = true;
    const auto points = [&](int workers) {
      Driver driver("sngd", problem, ObjectiveOf(glass));
      driver.Run(300, workers);
      return driver.points();
    };
    EXPECT_TRUE(points(1) == points(100));
  }
}

TEST(SngdInteractionsTest, EveryModelExhaustsATinySpaceAndEndsOnAFlatOrFailingObjective) {
  for (const Options& options : EveryModelWithInteractions(Chain(5))) {
    Driver tiny("sngd", SpinProblem(5, options), ObjectiveOf(Chain(5)));
    tiny.Run(100, 3);
    EXPECT_EQ(tiny.points().size(), 32U);
    for (const Outcome& outcome : {Outcome::Failure(), Outcome{3}}) {
      Driver flat("sngd", SpinProblem(20, options), [&](const Point&) { return outcome; });
      flat.Run(1000, 3);
      EXPECT_LT(flat.points().size(), 200U);
      EXPECT_FALSE(flat.optimizer().Describe().model);
    }
  }
}

TEST(SngdInteractionsTest, AsksGoOnDuringALongStepWhichResumesExactly) {
  const Polynomial glass = RandomGlass(45, 9);
  const Problem problem =
      SpinProblem(2025, {{"graph", NamesOf(SupportOf(glass))}, {"population", {300.0}}});
  const auto points = [&](bool resume) {
    Driver driver("sngd", problem, ObjectiveOf(glass));
    driver.Run(301);
    EXPECT_EQ(driver.optimizer().Describe().updates, 0);
    if (resume) driver.Resume();
    driver.Run(350);
    EXPECT_EQ(driver.optimizer().Describe().updates, 1);
    return driver.points();
  };
  EXPECT_TRUE(points(true) == points(false));
}

}  // namespace
}  // namespace natgrad
