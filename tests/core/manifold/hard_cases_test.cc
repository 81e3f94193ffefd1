// Exact values, and the places where the textbook formulas fail.
#include <cmath>
#include <numbers>

#include "core/linear/decompositions.h"
#include "core/linear/kernels.h"
#include "core/manifold/matrices.h"
#include "core/manifold/tangent_frame.h"
#include "tests/core/manifold/shapes.h"

namespace natgrad {
namespace {

using std::numbers::pi;

TEST(Rotations, AMillionSmallOnesStayOrthogonal) {
  const auto rotations = ManifoldOf({kRotation, 3});
  Ambient point = rotations->Origin();
  Ambient step(9);
  Random random(1);
  for (int i = 0; i < 1'000'000; ++i) {
    random.FillNormal({step.data(), 9});
    for (double& number : std::span(step.data(), 9)) number *= 1e-3;
    point = rotations->Exp(point, rotations->Project(point, step));
  }
  EXPECT_GT(rotations->Distance(point, rotations->Origin()), 0.1);
  EXPECT_TRUE(HasOrthonormalColumns(Eigen::MatrixXd::Map(point.data(), 3, 3), 1e-14));
}

TEST(Rotations, CoordinatesAreTheRotationVector) {
  const auto rotations = ManifoldOf({kRotation, 3});
  const TangentFrame frame(rotations, rotations->Origin());
  EXPECT_LT(Gap(frame.PointAt(Numbers({0, 0, pi / 2})), Numbers({0, -1, 0, 1, 0, 0, 0, 0, 1})),
            1e-15);
  const Ambient half_turn = frame.CoordinatesOf(Numbers({-1, 0, 0, 0, 0, 1, 0, 1, 0}));
  const double each = std::copysign(pi / std::numbers::sqrt2, half_turn[1]);
  EXPECT_LT(Gap(half_turn, Numbers({0, each, each})), 1e-15);
  const Ambient almost = (pi - 1e-9) / 3 * Numbers({1, -2, 2});
  EXPECT_LT(Gap(frame.CoordinatesOf(frame.PointAt(almost)), almost), 1e-14);
}

TEST(Rotations, HalfTurnsHaveALogarithmInAnyDimension) {
  Random random(1);
  for (const int size : {2, 4, 5, 8}) {
    const auto rotations = ManifoldOf({kRotation, size});
    const int planes = size / 2;
    for (int repeat = 0; repeat < 20; ++repeat) {
      const Ambient from = repeat == 0 ? rotations->Origin() : rotations->Sample(random);
      Ambient to = from;
      to.head(2 * planes * size) *= -1;
      EXPECT_NEAR(rotations->Distance(from, to), pi * std::sqrt(planes), 1e-12);
      EXPECT_LT(Gap(rotations->Exp(from, rotations->Log(from, to)), to), 1e-12);
    }
  }
}

TEST(Spheres, TheAntipodeIsAHalfTurnAway) {
  Random random(1);
  for (const Curved& shape : {Curved{kSphere, 3}, Curved{kStiefel, 3, 1}}) {
    const auto sphere = ManifoldOf(shape);
    for (const Ambient& pole : {sphere->Origin(), sphere->Sample(random)}) {
      const Ambient step = sphere->Log(pole, -pole);
      EXPECT_NEAR(step.norm(), pi, 1e-14);
      EXPECT_NEAR(step.dot(pole), 0, 1e-14);
      EXPECT_EQ(Gap(step, ManifoldOf(shape)->Log(pole, -pole)), 0);
    }
  }
}

TEST(Spheres, TinyDistancesKeepTheirDigits) {
  for (const Curved& shape : {Curved{kSphere, 3}, Curved{kGrassmann, 3, 1}}) {
    EXPECT_DOUBLE_EQ(ManifoldOf(shape)->Distance(Numbers({1, 0, 0}), Numbers({1, 1e-9, 0})), 1e-9);
  }
}

TEST(Tori, TheShortWayCrossesTheSeam) {
  const auto torus = ManifoldOf({kTorus, 1});
  EXPECT_NEAR(torus->Log(Numbers({3}), Numbers({-3}))[0], 2 * pi - 6, 1e-15);
  EXPECT_EQ(torus->Nearest(Numbers({pi}))[0], -pi);
}

TEST(SpdMatrices, HugeStepsAreCut) {
  const auto spd = ManifoldOf({kSpd, 2});
  for (const Ambient& step : {Numbers({710, 0, 0, 0}), Numbers({0, 20, 20, 0})}) {
    const Ambient point = spd->Exp(spd->Origin(), step);
    EXPECT_GT(point[0], 0);
    EXPECT_GT(point[0] * point[3] - point[1] * point[2], 0);
    EXPECT_LT(Gap(spd->Log(spd->Origin(), point), 14 / step.maxCoeff() * step), 1e-3);
  }
}

TEST(SpdMatrices, DistanceIgnoresUnits) {
  const auto spd = ManifoldOf({kSpd, 2});
  EXPECT_NEAR(spd->Distance(spd->Origin(), Numbers({2, 1, 1, 2})), std::log(3), 1e-14);
  const Ambient rescaled = Numbers({2e-20, 1, 1, 2e20});
  EXPECT_TRUE(spd->Contains(rescaled));
  EXPECT_NEAR(spd->Distance(Numbers({1e-20, 0, 0, 1e20}), rescaled), std::log(3), 1e-14);
}

TEST(FixedRankMatrices, RankHoldsWhenAStepCancelsASingularValue) {
  const auto matrices = ManifoldOf({kFixedRank, 3, 3, 2});
  const Ambient start = Numbers({2, 0, 0, 0, 1, 0, 0, 0, 0});
  for (const Ambient& step : {Numbers({0, 0, 0, 0, -1, 0, 0, 0, 0}), Ambient(-start)}) {
    const Ambient point = matrices->Exp(start, step);
    EXPECT_LT(Gap(point, start + step), 1e-9);
    const std::vector<double> values = SingularValues(Eigen::MatrixXd::Map(point.data(), 3, 3));
    EXPECT_GT(values[1], 1e-11 * values[0]);
    EXPECT_LT(values[2], 1e-15 * values[0]);
    EXPECT_TRUE(HasOrthonormalColumns(matrices->Frame(point), 1e-14));
  }
}

TEST(Subspaces, TheBasisDoesNotMatter) {
  const auto planes = ManifoldOf({kGrassmann, 3, 2});
  EXPECT_LT(planes->Distance(planes->Origin(), Numbers({0.6, 0.8, 0.8, -0.6, 0, 0})), 1e-15);
  EXPECT_NEAR(planes->Distance(planes->Origin(), Numbers({0, 1, 0, 0, 1, 0})), pi / 2, 1e-15);
}

TEST(TangentFrames, StayCompleteWhereProjectionLosesADirection) {
  const auto columns = ManifoldOf({kStiefel, 3, 1});
  TangentFrame frame(columns, Numbers({1, 0, 0}));
  frame.MoveTo(Numbers({0, 1, 0}));
  EXPECT_NEAR(frame.CoordinatesOf(Numbers({1, 0, 0})).norm(), pi / 2, 1e-15);
}

// Carried around an octant, a frame comes back turned by the octant's area.
TEST(TangentFrames, FeelTheCurvature) {
  const Ambient y = Numbers({0, 1, 0});
  TangentFrame frame(ManifoldOf({kSphere, 3}), Numbers({1, 0, 0}));
  const Ambient before = frame.CoordinatesOf(y);
  for (const Ambient& corner : {y, Numbers({0, 0, 1}), Numbers({1, 0, 0})}) frame.MoveTo(corner);
  EXPECT_LT(Gap(frame.PointAt(before), Numbers({0, 0, 1})), 1e-14);
}

}  // namespace
}  // namespace natgrad
