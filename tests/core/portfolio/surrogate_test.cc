#include <gtest/gtest.h>

#include "core/model/quadratic_program.h"
#include "core/model/surrogate/outcome_model.h"
#include "core/support/archive.h"
#include "tests/core/portfolio/landscapes.h"
#include "tests/support/status_matchers.h"

namespace natgrad {
namespace {

OutcomeModel ModelOf(const Space& space, const Objective& objective, int results) {
  OutcomeModel model(space);
  Random random(5);
  for (int i = 0; i < results; ++i) {
    const Point point = space.Sample(random);
    model.Add(point, objective(point));
  }
  model.RefitIfDue();
  return model;
}

TEST(QuadraticProgramTest, SolutionsMeetTheKktConditions) {
  Random random(2);
  const auto normal = [&](int rows, int columns) -> Eigen::MatrixXd {
    return Eigen::MatrixXd::NullaryExpr(rows, columns, [&] { return random.Normal(); });
  };
  for (int trial = 0; trial < 200; ++trial) {
    const int constraints = trial % 12;
    const Eigen::MatrixXd root = normal(7, 4);
    const QuadraticProgram program{root.transpose() * root, 5 * normal(4, 1),
                                   normal(4, constraints), normal(constraints, 1).cwiseAbs()};
    const auto [x, multipliers] = Solve(program).value();
    EXPECT_LT((program.hessian * x + program.gradient + program.normals * multipliers).norm(),
              1e-8);
    const Eigen::ArrayXd slacks = program.limits - program.normals.transpose() * x;
    EXPECT_TRUE((slacks > -1e-7 && multipliers.array() >= 0).all());
    EXPECT_LT((slacks * multipliers.array()).abs().sum(), 1e-6);
  }
  EXPECT_FALSE(Solve({-Eigen::MatrixXd::Identity(2, 2), normal(2, 1), normal(2, 0), {}}));
}

TEST(OutcomeModelTest, RecoversAQuadraticAndItsOptimum) {
  const auto objective = [](const Point& x) { return TiltedEllipsoid(x, 1e6); };
  const OutcomeModel model = ModelOf(SpaceOf(Vector{4, {-3}, {3}}), objective, 30);
  EXPECT_TRUE(model.trusted());
  EXPECT_NEAR(model.Predict({1, 2, -1, 0}).value, objective({1, 2, -1, 0}).value, 1e-6);
  EXPECT_LT(objective(model.Optimum(5).value()).value, 1e-12);
}

TEST(OutcomeModelTest, TheOptimumKeepsToBoundsAndConstraints) {
  // Without the bound on x, the lowest point of the disc would have x = -0.707.
  const auto objective = [](const Point& x) {
    return Outcome{x[0] + x[1], {x[0] * x[0] + x[1] * x[1] - 1}};
  };
  const Space space = SpaceOf(Vector{2, {-0.6, -1.2}, {0.5}});
  const Point optimum = ModelOf(space, objective, 15).Optimum(5).value();
  EXPECT_NEAR(optimum[0], -0.6, 1e-9);
  EXPECT_NEAR(optimum[1], -0.8, 1e-9);
}

TEST(OutcomeModelTest, AChoiceMayMoveTheOptimumOfALogarithm) {
  const Space space = Unwrap(Space::Create({{"c", Choice{3}}, {"r", Real{1, 1e4, true}}}));
  const auto objective = [](const Point& x) {
    return Outcome{std::pow(std::log10(x[1]) - 1 - x[0], 2) + (x[0] == 1 ? 0 : 5)};
  };
  const Point optimum = ModelOf(space, objective, 20).Optimum(5).value();
  EXPECT_EQ(optimum[0], 1);
  EXPECT_NEAR(optimum[1], 100, 1e-6);
}

TEST(OutcomeModelTest, IsNotTrustedOnRipplesOrBesideFailures) {
  const Space space = SpaceOf(Vector{3, {-1}, {3}});
  EXPECT_FALSE(ModelOf(space, Ripples, 40).trusted());
  const auto failing = [](const Point& x) {
    return x[0] < 0.7 ? Outcome::Failure() : TiltedEllipsoid(x, 10);
  };
  EXPECT_FALSE(ModelOf(space, failing, 40).trusted());
}

TEST(OutcomeModelTest, ItsStateDoesNotGrowWithTheHistory) {
  const Space space = SpaceOf(Vector{3, {-1}, {3}});
  OutcomeModel young = ModelOf(space, Ripples, 50);
  OutcomeModel old = ModelOf(space, Ripples, 5000);
  EXPECT_EQ(Archive::Save(young).size(), Archive::Save(old).size());
}

TEST(SurrogateTest, SavesEvaluationsAlsoWhenResultsAreLate) {
  const Problem problem{SpaceOf(Vector{6})};
  for (const int workers : {1, 5, 15}) {
    const auto cost = [&](const char* algorithm) {
      return EvaluationsUntil(1e-8, {algorithm, problem, BentValley}, 20'000, workers);
    };
    EXPECT_LT(cost("lq-cma-es"), 0.7 * cost("cma-es")) << workers << " workers";
  }
}

TEST(SurrogateTest, CountsOnlyTrueResultsAsUsed) {
  Driver driver("lq-cma-es", {SpaceOf(Vector{6})}, BentValley);
  driver.Run(200);
  const Distribution distribution = driver.optimizer().Describe();
  EXPECT_GT(distribution.updates * distribution.population, 400);
  EXPECT_NEAR(distribution.results_used, 195, 5);
}

}  // namespace
}  // namespace natgrad
