#include "core/model/smooth_solver.h"

#include <gtest/gtest.h>

#include <cmath>
#include <numeric>

#include "core/model/model_coordinates.h"
#include "core/model/residual_sketch.h"
#include "core/model/secant_model.h"
#include "tests/core/driver.h"

namespace natgrad {
namespace {

SmoothProblem InSquare(SmoothFunction objective) {
  return {.objective = std::move(objective),
          .lower = Eigen::Vector2d(-1, -1),
          .upper = Eigen::Vector2d(1, 1),
          .max_evaluations = 40,
          .tolerance = 1e-9};
}

TEST(SmoothSolverTest, FindsTheLowestPointOfADisc) {
  SmoothProblem problem = InSquare([](const Eigen::VectorXd& x, Eigen::VectorXd& gradient) {
    gradient << 3, 4;
    return gradient.dot(x);
  });
  problem.constraint_count = 1;
  problem.constraints = [](const Eigen::VectorXd& x, Eigen::MatrixXd& normals) {
    normals.col(0) = 2 * x;
    return Eigen::VectorXd::Constant(1, x.squaredNorm() - 0.25);
  };
  const Eigen::VectorXd lowest = MinimizeBySlsqp(problem, Eigen::Vector2d(0.1, 0));
  EXPECT_LT((lowest - Eigen::Vector2d(-0.3, -0.4)).norm(), 1e-6);
}

TEST(SmoothSolverTest, FollowsANarrowValleyToItsBound) {
  const SmoothProblem problem = InSquare([](const Eigen::VectorXd& x, Eigen::VectorXd& gradient) {
    const double across = x[0] - 2 * x[1];
    gradient << 2 * across - 1e-10, -4 * across;
    return across * across - 1e-10 * x[0];
  });
  const Eigen::VectorXd lowest = MinimizeInValley(problem, Eigen::Vector2d(0, 0));
  EXPECT_LT((lowest - Eigen::Vector2d(1, 0.5)).norm(), 1e-6);
}

TEST(SmoothSolverTest, KeepsItsBestPointWhenTheFunctionOverflows) {
  int evaluations = 0;
  const SmoothProblem problem = InSquare([&](const Eigen::VectorXd& x, Eigen::VectorXd& gradient) {
    gradient << 1, 0;
    return ++evaluations == 1 ? x[0] : NAN;
  });
  EXPECT_EQ(MinimizeByLbfgs(problem, Eigen::Vector2d(0.5, 0)), Eigen::Vector2d(0.5, 0));
  EXPECT_EQ(evaluations, 2);
}

// BFGS keeps the secant equations of conjugate steps, so two of them give the whole Hessian.
TEST(SecantModelTest, IsExactAfterConjugateSteps) {
  const Eigen::Matrix2d hessian{{2, 1}, {1, 5}};
  const Eigen::Vector2d slope(1, -3);
  const Eigen::MatrixXd offsets{{0, 1, 0}, {-2, -2, 0}};
  const SecantModel model(offsets, (hessian * offsets).colwise() + slope, 1);
  const Eigen::Vector2d x(0.3, 0.7);
  EXPECT_NEAR(model.Change(x, nullptr), slope.dot(x) + x.dot(hessian * x) / 2, 1e-12);
}

TEST(ResidualSketchTest, KeepsFewResidualsAndTheSumOfSquaresOfMany) {
  const std::vector<double> few = {1, -2, 3};
  EXPECT_EQ(SketchResiduals(few), few);
  const std::vector<double> sketch = SketchResiduals(std::vector<double>(100'000, 1));
  EXPECT_EQ(sketch.size(), size_t{kMaxModelledResiduals});
  EXPECT_NEAR(std::inner_product(sketch.begin(), sketch.end(), sketch.begin(), 0.0), 1e5, 1.5e4);
}

TEST(ModelCoordinatesTest, AStepToABoundEndsExactlyOnIt) {
  ModelCoordinates coordinates(SpaceOf(Real{100, 30'000, true}),
                               ModelCoordinates::Indicators::kAll);
  for (double anchor = 101; anchor < 30'000; anchor *= 1.1) {
    coordinates.SetAnchor({anchor});
    EXPECT_EQ(coordinates.Moved(coordinates.GreatestOffset()), Point{30'000});
    EXPECT_EQ(coordinates.Moved(coordinates.LeastOffset()), Point{100});
  }
}

}  // namespace
}  // namespace natgrad
