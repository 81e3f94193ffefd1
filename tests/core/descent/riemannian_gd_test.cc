#include <gmock/gmock.h>

#include <Eigen/Core>
#include <cmath>

#include "core/local/descent/chart.h"
#include "tests/core/driver.h"
#include "tests/support/status_matchers.h"

namespace natgrad {
namespace {

using Kind = Curved::Kind;

const std::vector<Curved> kEveryManifold = {{Kind::kSphere, 8},     {Kind::kTorus, 4},
                                            {Kind::kRotation, 4},   {Kind::kRigidMotion, 3},
                                            {Kind::kSpd, 3},        {Kind::kFixedRank, 4, 3, 2},
                                            {Kind::kStiefel, 5, 2}, {Kind::kGrassmann, 5, 2}};

Space PoseAndReals() {
  return Unwrap(Space::Create({{"resistor", Real{0.1, 10, true}},
                               {"pose", Curved{Kind::kRigidMotion, 3}},
                               {"fixed", Real{2, 2}},
                               {"axis", Curved{Kind::kSphere, 3}},
                               {"shape", Vector{3, {-1}, {2}}}}));
}

Point Goal(const Space& space) {
  Random random(99);
  return space.Sample(random);
}

// A weighted sum of squares of the point's numbers, which is zero at Goal.
Objective Fit(const Space& space) {
  return [goal = Goal(space)](const Point& x) {
    Outcome outcome;
    for (size_t i = 0; i < x.size(); ++i) {
      const double weight = 1 + 0.2 * (i % 5);
      outcome.value += weight * std::pow(x[i] - goal[i], 2);
      outcome.gradient.push_back(2 * weight * (x[i] - goal[i]));
    }
    return outcome;
  };
}

// x'Ax less its least value on the sphere, for a diagonal A of condition 1,000.
Outcome Rayleigh(const Point& x) {
  Outcome outcome{-1};
  for (size_t i = 0; i < x.size(); ++i) {
    const double eigenvalue = std::pow(1e3, static_cast<double>(i) / (x.size() - 1));
    outcome.value += eigenvalue * x[i] * x[i];
    outcome.gradient.push_back(2 * eigenvalue * x[i]);
  }
  return outcome;
}

// Depends on the span of a 5 by 2 frame alone, and is zero for that of the first two axes.
Outcome Subspace(const Point& x) {
  Outcome outcome{-1};
  for (size_t i = 0; i < x.size(); ++i) {
    const size_t row = i / 2;
    outcome.value += row * x[i] * x[i];
    outcome.gradient.push_back(2 * row * x[i]);
  }
  return outcome;
}

Outcome Valley(const Point& x) {
  Outcome outcome{.gradient = std::vector<double>(x.size())};
  for (size_t i = 0; i + 1 < x.size(); ++i) {
    const double wall = x[i + 1] - x[i] * x[i];
    outcome.value += 100 * wall * wall + std::pow(1 - x[i], 2);
    outcome.gradient[i] += -400 * wall * x[i] - 2 * (1 - x[i]);
    outcome.gradient[i + 1] += 200 * wall;
  }
  return outcome;
}

Objective WithGradient(Objective objective, std::function<void(std::vector<double>&)> change) {
  return [exact = std::move(objective), spoil = std::move(change)](const Point& x) {
    Outcome outcome = exact(x);
    spoil(outcome.gradient);
    return outcome;
  };
}

Objective Untold(Objective objective) {
  return WithGradient(std::move(objective), [](std::vector<double>& told) { told.clear(); });
}

// The mean over seeds of the evaluations until the value is below 1e-9.
double CostOfDescent(const Space& space, const Objective& objective, int workers = 1) {
  constexpr int kSeeds = 5;
  constexpr int kBudget = 20'000;
  double sum = 0;
  for (uint64_t seed = 0; seed < kSeeds; ++seed) {
    Driver driver("riemannian-gd", {space, seed}, objective);
    driver.optimizer().SetBudget(kBudget);
    for (int total = 1; total <= kBudget && (driver.best().failed || driver.best().value > 1e-9);
         ++total) {
      driver.Advance(total, workers);
    }
    EXPECT_LE(driver.best().value, 1e-9) << "seed " << seed;
    sum += driver.points().size();
  }
  return sum / kSeeds;
}

TEST(Chart, SlopesAreTheDerivativesAlongItsCoordinates) {
  const Space space = PoseAndReals();
  const Objective objective = Fit(space);
  Random random(1);
  Chart chart(space, space.Sample(random));
  chart.MoveTo(chart.PointAt(Eigen::VectorXd::Constant(chart.dimension(), 0.01)));
  ASSERT_EQ(chart.dimension(), 1 + 6 + 2 + 3);
  const Eigen::VectorXd slopes = chart.Slopes(objective(chart.center()).gradient);
  for (int i = 0; i < chart.dimension(); ++i) {
    const Eigen::VectorXd step = 1e-5 * Eigen::VectorXd::Unit(chart.dimension(), i);
    const double rise =
        objective(chart.PointAt(step)).value - objective(chart.PointAt(-step)).value;
    EXPECT_NEAR(slopes[i], rise / 2e-5, 1e-6) << i;
    EXPECT_LT((chart.StepTo(chart.PointAt(step)) - step).norm(), 1e-12) << i;
  }
}

TEST(RiemannianGd, SolvesEveryManifoldWithAndWithoutGradients) {
  for (const Curved& kind : kEveryManifold) {
    SCOPED_TRACE(static_cast<int>(kind.kind));
    const Space space = SpaceOf(kind);
    const Objective objective = kind.kind == Kind::kGrassmann ? Subspace : Fit(space);
    const double told = CostOfDescent(space, objective);
    EXPECT_LT(told, CostOfDescent(space, Untold(objective)));
  }
}

TEST(RiemannianGd, ToldGradientsSaveMostEvaluations) {
  for (const auto& [space, objective] :
       {std::pair<Space, Objective>(SpaceOf(Curved{Kind::kSphere, 20}), Rayleigh),
        {SpaceOf(Vector{10, {-2}, {2}}), Valley},
        {PoseAndReals(), Fit(PoseAndReals())}}) {
    const double told = CostOfDescent(space, objective);
    EXPECT_LT(told, 300);
    EXPECT_LT(5 * told, CostOfDescent(space, Untold(objective)));
  }
}

TEST(RiemannianGd, WorkersShareTheDifferences) {
  const Space space = SpaceOf(Curved{Kind::kSphere, 40});
  const Objective objective = Untold(Fit(space));
  EXPECT_LT(CostOfDescent(space, objective, 8) / 8, CostOfDescent(space, objective) / 3);
}

TEST(RiemannianGd, FallsBackOnDifferencesWhenGradientsAreWrong) {
  const Space space = PoseAndReals();
  const double differences = CostOfDescent(space, Untold(Fit(space)));
  for (const auto& [factor, bias] :
       {std::pair(-1.0, 0.0), {0, 0}, {0, 1}, {1, 0.3}, {1e6, 0}, {1e-9, 0}, {1e300, 0}}) {
    const auto spoil = [a = factor, b = bias](std::vector<double>& told) {
      for (double& derivative : told) derivative = a * derivative + b;
    };
    EXPECT_LT(CostOfDescent(space, WithGradient(Fit(space), spoil)), 2 * differences)
        << factor << " " << bias;
  }
}

TEST(RiemannianGd, CopesWithFailuresAndMissingGradients) {
  const Space space = PoseAndReals();
  const auto flaky = [fit = Fit(space), random = Random(5)](const Point& x) mutable {
    Outcome outcome = random.Below(10) == 0 ? Outcome::Failure() : fit(x);
    if (random.Below(4) == 0) outcome.gradient.clear();
    return outcome;
  };
  EXPECT_LT(CostOfDescent(space, flaky), CostOfDescent(space, Untold(Fit(space))));
}

TEST(RiemannianGd, StopsExactlyOnABoundAndGoesOnAlongIt) {
  const Space space =
      Unwrap(Space::Create({{"a", Real{2, 50, true}}, {"b", Real{-9, 9}, {9}}, {"c", Real{0, 1}}}));
  Driver driver("riemannian-gd", {space}, [](const Point& x) {
    const double gap = x[1] - x[0] - x[2];
    return Outcome{.value = x[0] - x[2] + gap * gap,
                   .gradient = {1 - 2 * gap, 2 * gap, -1 - 2 * gap}};
  });
  driver.Run(40);
  EXPECT_THAT(driver.best_point(), testing::ElementsAre(2, testing::DoubleNear(3, 1e-7), 1));
}

TEST(RiemannianGd, LeavesASaddleAndFindsDiscreteValues) {
  const Space saddle = SpaceOf(Curved{Kind::kSphere, 4}, {0, 0, 1, 0});
  EXPECT_LT(CostOfDescent(saddle, Rayleigh), 300);
  const Space mixed = Unwrap(Space::Create(
      {{"r", Curved{Kind::kRotation, 3}}, {"turns", Integer{0, 30}}, {"metal", Choice{4}}}));
  EXPECT_LT(CostOfDescent(mixed, Fit(mixed)), 1000);
}

TEST(RiemannianGd, ResumesExactlyWithGradients) {
  const auto points = [space = PoseAndReals()](bool resume) {
    Driver driver("riemannian-gd", {space}, Fit(space));
    driver.optimizer().SetBudget(2000);
    for (int total = 1; total < 1500; total += 1 + total / 10) {
      driver.Advance(total, 2);
      if (resume) driver.Resume();
    }
    EXPECT_GT(driver.optimizer().Describe().restarts, 0);
    return driver.points();
  };
  EXPECT_TRUE(points(true) == points(false));
}

}  // namespace
}  // namespace natgrad
