#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/gaussian/cma/cma_strategy.h"
#include "core/gaussian/constraints/lagrangian.h"
#include "core/model/quadratic_program.h"
#include "core/support/archive.h"
#include "tests/core/driver.h"

namespace natgrad {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::Pointwise;

double SumOfSquares(const Point& x) {
  return std::inner_product(x.begin(), x.end(), x.begin(), 0.0);
}

double SumOfElements(const Point& x) { return std::accumulate(x.begin(), x.end(), 0.0); }

// Reads the multipliers from the saved state, in which they follow the recent results.
std::vector<double> MultipliersOf(Lagrangian& lagrangian) {
  std::vector<Outcome> outcomes;
  std::vector<Eigen::VectorXd> positions;
  std::vector<double> multipliers;
  // The only error is that the rest of the state stays unread.
  Archive::Restore(Archive::Save(lagrangian), outcomes, positions, multipliers).IgnoreError();
  return multipliers;
}

// The best feasible value of one run in [-5, 5]^size.
double BestFeasible(int size, const Objective& objective, int budget, int workers = 1,
                    const std::string& algorithm = "cma-es") {
  Driver driver(algorithm,
                {.space = SpaceOf(Vector{size, {-5}, {5}}), .options = {{"restarts", {0.0}}}},
                objective);
  driver.Run(budget, workers);
  EXPECT_TRUE(driver.best().feasible());
  return driver.best().value;
}

// A generation of 20 standard normal samples.
std::vector<ScoredSample> NormalGeneration(Random& random, const Objective& objective) {
  std::vector<ScoredSample> generation;
  for (int i = 0; i < 20; ++i) {
    const Point x = {random.Normal(), random.Normal(), random.Normal()};
    generation.push_back({Sample(3), objective(x)});
    generation.back().sample.mutable_position() << x[0], x[1], x[2];
  }
  Rank(generation);
  return generation;
}

TEST(NonNegativeTest, FindsTheExactMinimumFromAnyStart) {
  const Eigen::Matrix3d hessian{{2, 1, 0}, {1, 2, 1}, {0, 1, 2}};
  for (const Eigen::Vector3d& start : {Eigen::Vector3d(0, 0, 0), {5, 5, 5}, {0, 1, 0}}) {
    const Eigen::VectorXd x = MinimizeNonNegative(hessian, Eigen::Vector3d(4, 2.5, 2), start);
    EXPECT_THAT(std::vector(x.begin(), x.end()), Pointwise(DoubleNear(1e-14), {2, 0, 1}));
  }
}

// At (1, 2, 0, 0) the gradient is (2, 4, 0, 0) = 0.002 (1000, 0, 0, 0) + 4 (0, 1, 0, 0).
TEST(LagrangianTest, MultipliersConvergeToThoseOfTheKktConditions) {
  const std::unique_ptr<Strategy> strategy = CmaStrategy()(Eigen::VectorXd::Constant(4, -3), 1);
  Lagrangian lagrangian;
  Random random(1);
  for (int update = 0; update < 80; ++update) {
    std::vector<ScoredSample> generation;
    for (int i = 0; i < 10; ++i) {
      Sample sample = strategy->Draw(random, 10);
      const Sample::Form position = sample.position();
      const Point x(position.begin(), position.end());
      generation.push_back(
          {std::move(sample), {SumOfSquares(x), {1000 * (1 - x[0]), 2 - x[1], x[2] - 1}}});
    }
    Rank(generation);
    lagrangian.Rerank(generation);
    strategy->Update(generation);
  }
  EXPECT_THAT(MultipliersOf(lagrangian),
              ElementsAre(DoubleNear(0.002, 4e-5), DoubleNear(4, 0.08), 0));
  EXPECT_LT((strategy->mean() - Eigen::Vector4d(1, 2, 0, 0)).norm(), 1e-4);
}

TEST(LagrangianTest, TheErrorOfTheMultipliersShrinksWithTheDistribution) {
  for (const double width : {1e-2, 1e-4, 1e-6}) {
    Random random(1);
    const Objective around_optimum = [&](const Point& z) {
      const Point x = {1 + width * z[0], 2 + width * z[1], width * z[2]};
      return Outcome{SumOfSquares(x), {1 - x[0], 2 - x[1]}};
    };
    Lagrangian lagrangian;
    for (int update = 0; update < 10; ++update) {
      std::vector<ScoredSample> generation = NormalGeneration(random, around_optimum);
      lagrangian.Rerank(generation);
    }
    EXPECT_THAT(MultipliersOf(lagrangian), Pointwise(DoubleNear(3 * width), {2, 4}));
  }
}

TEST(LagrangianTest, ProbesCloseInOnTheVertexOfALinearProblemFromInside) {
  const Objective linear = [](const Point& x) {
    return Outcome{x[0] + 2 * x[1] + 3 * x[2], {-x[0], -x[1], -x[2]}};
  };
  Lagrangian lagrangian;
  Random random(1);
  for (Ticket ticket = 1; ticket <= 20; ++ticket) {
    std::vector<ScoredSample> generation = NormalGeneration(random, linear);
    lagrangian.Rerank(generation);
    const Sample probe = lagrangian.TakeProbe(ticket);
    const Outcome outcome = linear({probe.position().begin(), probe.position().end()});
    EXPECT_TRUE(outcome.feasible());
    lagrangian.ObserveProbe(ticket, outcome);
  }
  EXPECT_LT(lagrangian.feasible_probe().value().norm(), 1e-3);
  EXPECT_THAT(MultipliersOf(lagrangian), Pointwise(DoubleNear(1e-6), {1, 2, 3}));
}

TEST(LagrangianTest, RaisedFlagsAndThenFailuresRankLast) {
  Random random(1);
  std::vector<ScoredSample> generation = NormalGeneration(random, [](const Point& x) {
    if (x[2] > 0.5) return Outcome::Failure();
    return Outcome{x[0] - 100 * x[1], {-x[0], x[1] > 0.5 ? 1e-9 : 0}};
  });
  Lagrangian lagrangian;
  lagrangian.Rerank(generation);
  ASSERT_TRUE(lagrangian.has_probe());
  std::vector<int> tiers;
  for (const ScoredSample& scored : generation) {
    const auto x = scored.sample.position();
    tiers.push_back(x[2] > 0.5 ? 2 : static_cast<int>(x[1] > 0.5));
  }
  EXPECT_TRUE(std::ranges::is_sorted(tiers));
  EXPECT_THAT(tiers, testing::IsSupersetOf({0, 1, 2}));
}

Outcome TwoWalls(const Point& x) { return {SumOfSquares(x), {1 - x[0], 1 - x[1]}}; }

TEST(ConstraintsTest, EveryStrategyFindsAFeasibleOptimum) {
  for (const char* algorithm : {"cma-es", "sep-cma-es", "lm-ma-es", "xnes", "snes"}) {
    EXPECT_NEAR(BestFeasible(5, TwoWalls, 5000, 1, algorithm), 2, 1e-6) << algorithm;
  }
}

TEST(ConstraintsTest, ScalesChangeNoPoint) {
  const auto points = [](double value, double first, double second) {
    Driver driver("cma-es", {SpaceOf(Vector{5})}, [=](const Point& x) {
      return Outcome{value * SumOfSquares(x), {first * (1 - x[0]), second * (1 - x[1])}};
    });
    driver.Run(600);
    return driver.points();
  };
  EXPECT_TRUE(points(0x1p-400, 0x1p400, 0x1p400) == points(1, 1, 1));
}

TEST(ConstraintsTest, ConstraintsMayDifferWildlyInScale) {
  const Objective objective = [](const Point& x) {
    return Outcome{SumOfSquares(x), {1e200 * (1 - x[0]), 1e-200 * (1 - x[1])}};
  };
  EXPECT_NEAR(BestFeasible(5, objective, 1000), 2, 1e-7);
}

// One sample in a thousand around this optimum is feasible.
TEST(ConstraintsTest, ReachesAVertexOfManyRedundantConstraints) {
  const Objective objective = [](const Point& x) {
    Outcome outcome{SumOfSquares(x)};
    for (int i = 0; i < 10; ++i) {
      for (int j = i; j < 10; ++j) outcome.constraints.push_back(2 - x[i] - x[j]);
    }
    return outcome;
  };
  EXPECT_NEAR(BestFeasible(10, objective, 2500), 10, 1e-7);
}

TEST(ConstraintsTest, FollowsCurvedWallsFromEitherSide) {
  const Objective inside = [](const Point& x) {
    return Outcome{SumOfElements(x), {SumOfSquares(x) - 10}};
  };
  EXPECT_NEAR(BestFeasible(10, inside, 1500), -10, 1e-7);
  const Objective outside = [](const Point& x) {
    return Outcome{2 * SumOfSquares(x) - x[0] * x[0], {1 - SumOfSquares(x)}};
  };
  EXPECT_NEAR(BestFeasible(6, outside, 1500), 1, 1e-7);
}

TEST(ConstraintsTest, FindsAThinSlab) {
  const Objective objective = [](const Point& x) {
    return Outcome{SumOfSquares(x), {6 - SumOfElements(x), SumOfElements(x) - 6 - 1e-7}};
  };
  EXPECT_NEAR(BestFeasible(6, objective, 1500), 6, 1e-6);
}

TEST(ConstraintsTest, CopesWithFlagsSentinelsAndFailures) {
  const std::vector<Objective> objectives = {
      [](const Point& x) { return Outcome{SumOfSquares(x), {x[0] < 1 ? 1.0 : 0.0, 1 - x[1]}}; },
      [](const Point& x) { return Outcome{SumOfSquares(x), {std::max(0.0, 1 - x[0]), 1 - x[1]}}; },
      [](const Point& x) {
        return Outcome{x[0] < 1 ? 1e300 : SumOfSquares(x), {1 - x[0], 1 - x[1]}};
      },
      [](const Point& x) { return Outcome{x[0] < 1 ? 0 : SumOfSquares(x), {1 - x[0], 1 - x[1]}}; },
      [](const Point& x) { return x[0] < 1 ? Outcome::Failure() : TwoWalls(x); }};
  for (int i = 0; i < objectives.size(); ++i) {
    EXPECT_NEAR(BestFeasible(5, objectives[i], 3000), 2, 1e-5) << i;
  }
}

TEST(ConstraintsTest, UsesLateResults) {
  EXPECT_NEAR(BestFeasible(5, TwoWalls, 4000, 40), 2, 1e-7);
}

TEST(ConstraintsTest, ContradictoryConstraintsEndTheSearchBetweenThem) {
  Driver driver("cma-es", {SpaceOf(Vector{3})},
                [](const Point& x) { return Outcome{SumOfSquares(x), {3 - x[0], x[0] - 2}}; });
  driver.Run(200'000);
  EXPECT_TRUE(driver.optimizer().Converged());
  EXPECT_NEAR(driver.best().Violation(), 1, 1e-9);
}

}  // namespace
}  // namespace natgrad
