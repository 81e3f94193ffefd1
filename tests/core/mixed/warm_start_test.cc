#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

#include "core/gaussian/encoding/shape_estimate.h"
#include "tests/core/mixed/studies.h"
#include "tests/support/status_matchers.h"

namespace natgrad {
namespace {

Objective Valley(double condition, double center = 1) {
  return [=](const Point& x) { return Outcome{TiltedBowl(x, condition, center)}; };
}

Space TenReals() { return Unwrap(Space::Create({Reals(10)})); }

// The points of a search that has reached `target`.
std::vector<Point> Study(const Space& space, const Objective& objective, double target) {
  Driver driver("cma-es", {space, 99}, objective);
  EXPECT_NE(EvaluationsTo(driver, target, 20'000), kMissed);
  return driver.points();
}

std::vector<Point> UniformPoints(const Space& space, int count) {
  Random random(5);
  std::vector<Point> points(count);
  for (Point& point : points) point = space.Sample(random);
  return points;
}

void ImportAll(Driver& driver, const std::vector<Point>& points, const Objective& earlier) {
  for (const Point& point : points) driver.optimizer().Import(point, earlier(point));
}

// The median evaluations to 1e-8, after imports with the values that `earlier` gives them.
int WarmCount(const Space& space, const Objective& objective, const std::vector<Point>& imports,
              const Objective& earlier = nullptr) {
  const std::vector<int> counts = OverSeeds([&](uint64_t seed) {
    Driver driver("cma-es", {space, seed}, objective);
    ImportAll(driver, imports, earlier ? earlier : objective);
    return EvaluationsTo(driver, 1e-8, 20'000);
  });
  EXPECT_NE(counts.back(), kMissed);
  return counts[2];
}

TEST(WarmStartTest, TheShapeEstimateRecoversACovarianceAtAnyScaleAndDespiteOutliers) {
  const Eigen::Matrix3d root{{1, 0, 0}, {0.099, 0.0141, 0}, {0, 0, 0.01}};
  Random random(1);
  Eigen::MatrixXd positions(3, 2000);
  for (int i = 0; i < positions.cols(); ++i) {
    const Eigen::Vector3d normal{random.Normal(), random.Normal(), random.Normal()};
    positions.col(i) = i % 200 == 7 ? (1e9 * normal).eval() : std::exp(i / 200.0) * root * normal;
  }
  const Shape shape = EstimateShape(positions);
  EXPECT_NEAR(shape.scales[1], 0.1, 0.005);
  EXPECT_NEAR(shape.scales[2], 0.01, 0.001);
  EXPECT_NEAR(shape.factor(1, 0), 0.99, 0.002);
  EXPECT_NEAR(shape.factor(2, 0), 0, 0.08);
}

TEST(WarmStartTest, AnEarlierStudyGivesItsShape) {
  const Objective valley = Valley(1e6);
  const std::vector<Point> study = Study(TenReals(), valley, 1e-3);
  const int cold = WarmCount(TenReals(), valley, {});
  EXPECT_LT(WarmCount(TenReals(), valley, study), 0.3 * cold);
  EXPECT_LT(WarmCount(TenReals(), valley, {study.back()}), 0.9 * cold);
  // The problem has changed a little since.
  EXPECT_LT(WarmCount(TenReals(), Valley(1e6, 1.2), study, valley), 1.2 * cold);
}

TEST(WarmStartTest, NeitherOrderNorPoorImportsMatter) {
  const Objective objective = [](const Point& x) {
    if (x[0] < -3) return Outcome::Failure();
    return x[1] < -3 ? Outcome{-1e9, {1}} : Outcome{TiltedBowl(x, 1e4), {-1}};
  };
  std::vector<Point> imports = Study(TenReals(), objective, 1e-3);
  const auto points_after = [&](const std::vector<Point>& points) {
    Driver driver("cma-es", {TenReals()}, objective);
    ImportAll(driver, points, objective);
    driver.Run(50);
    return driver.points();
  };
  const std::vector<Point> expected = points_after(imports);
  std::ranges::reverse(imports);
  EXPECT_TRUE(points_after(imports) == expected);
  for (const Point& point : UniformPoints(TenReals(), 5000)) imports.push_back(point);
  Random(1).Shuffle(imports);
  EXPECT_TRUE(points_after(imports) == expected);
  EXPECT_LT(TiltedBowl(expected.back(), 1e4), 1);
}

TEST(WarmStartTest, OneGoodImportOrAGoodGuessSavesEvaluations) {
  const Objective sphere = Valley(1);
  const int cold = WarmCount(TenReals(), sphere, {});
  EXPECT_LT(WarmCount(TenReals(), sphere, {Point(10, 1.003)}), 0.55 * cold);
  const Space guessed = SpaceOf(Reals(10).kind, {1.003});
  EXPECT_LT(WarmCount(guessed, sphere, {}), 0.55 * cold);
}

TEST(WarmStartTest, PoorOrFailedImportsCostLittle) {
  const Objective sphere = Valley(1);
  const int cold = WarmCount(TenReals(), sphere, {});
  const std::vector<Point> uniform = UniformPoints(TenReals(), 3000);
  EXPECT_LT(WarmCount(TenReals(), sphere, uniform), 1.1 * cold);
  EXPECT_EQ(WarmCount(TenReals(), sphere, {Point(10, -5)}), cold);
  EXPECT_EQ(WarmCount(TenReals(), sphere, uniform, [](const Point&) { return Outcome::Failure(); }),
            cold);
}

TEST(WarmStartTest, MisleadingImportsDoNotTrapTheSearch) {
  const Objective sphere = Valley(1);
  const int cold = WarmCount(TenReals(), sphere, {});
  const Objective elsewhere = Valley(1, -4);
  EXPECT_LT(WarmCount(TenReals(), sphere, Study(TenReals(), elsewhere, 1e-12), elsewhere),
            1.4 * cold);
  EXPECT_LT(WarmCount(TenReals(), sphere, {Point(10, -4)}, elsewhere), 1.4 * cold);

  const Objective narrow = Valley(1e6, -4);
  EXPECT_LT(WarmCount(TenReals(), sphere, Study(TenReals(), narrow, 1e-8), narrow), 1.4 * cold);

  std::vector<Point> line(500);
  for (int i = 0; i < line.size(); ++i) {
    line[i] = Point(10, i / 100.0 - 5);
    line[i][3] = -2;
  }
  EXPECT_LT(WarmCount(TenReals(), sphere, line), 2.5 * cold);
}

TEST(WarmStartTest, ARestartLeavesAnImportedLocalOptimum) {
  const Objective local = [](const Point& x) { return Outcome{1 + 10 * TiltedBowl(x, 1, -4)}; };
  const Objective two_basins = [&](const Point& x) {
    return Outcome{std::min(local(x).value, TiltedBowl(x, 1))};
  };
  EXPECT_LT(WarmCount(TenReals(), two_basins, Study(TenReals(), local, 1 + 1e-6)), 5000);
}

TEST(WarmStartTest, AMixedStudyGivesItsLevelsAndOptions) {
  const Space space = Unwrap(Space::Create(
      {Reals(4), {"n", Integer{0, 50}}, {"any", Choice{2}}, {"c", Choice{8}}, {"d", Choice{8}}}));
  const Objective objective = [](const Point& x) {
    return Outcome{TiltedBowl(std::span(x).first(4), 1e3) + std::abs(x[4] - 37) + (x[6] != 5) +
                   (x[7] != 2)};
  };
  const std::vector<Point> study = Study(space, objective, 1e-3);
  Driver driver("cma-es", {space}, objective);
  ImportAll(driver, study, objective);
  const Distribution distribution = driver.optimizer().Describe();
  EXPECT_EQ(distribution.center.value()[4], 37);
  EXPECT_GT(distribution.marginals.at(1).probabilities[5], 0.85);
  EXPECT_GT(distribution.marginals.at(2).probabilities[2], 0.85);
  EXPECT_LT(WarmCount(space, objective, study), 0.65 * WarmCount(space, objective, {}));
}

TEST(WarmStartTest, AGoodNearbyImportJoinsTheRunWithoutMovingIt) {
  Driver driver("cma-es", {TenReals()}, Valley(1));
  driver.Run(200);
  const Distribution before = driver.optimizer().Describe();
  driver.Import(Point(10, 1));
  EXPECT_EQ(driver.optimizer().Describe().center, before.center);
  driver.Run(210);
  const Distribution after = driver.optimizer().Describe();
  EXPECT_LT(TiltedBowl(*after.center, 1), 0.7 * TiltedBowl(*before.center, 1));
  EXPECT_NEAR(after.gaussian->axis_lengths[0] / before.gaussian->axis_lengths[0], 1, 0.3);
}

}  // namespace
}  // namespace natgrad
