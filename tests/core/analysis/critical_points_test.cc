#include "core/analysis/critical_points.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "../boolean/exact/samples.h"

namespace natgrad {
namespace {

using enum CriticalType;

CriticalPoints OfToy(double interaction, const ExponentialFamily& family = FamilyUpTo(2, 1)) {
  return Unwrap(FindCriticalPoints(family, ToyValues(interaction)));
}

CriticalPoint CriticalAt(const CriticalPoints& found, const std::vector<double>& expectation) {
  for (const CriticalPoint& point : found.points) {
    if ((point.expectation - Numbers(expectation)).norm() < 1e-7) return point;
  }
  throw std::out_of_range("no critical point there");
}

TEST(CriticalPointsTest, FollowTheToyProblemThroughItsBifurcations) {
  struct Row {
    double interaction;
    std::vector<CriticalType> vertices;  // ++, +-, -+, --
    CriticalType fifth;
    CriticalPlace place;
  };
  for (const auto& [a, vertices, fifth, place] : std::vector<Row>{
           {0, {kUnstable, kSaddle, kSaddle, kStable}},
           {0.85, {kUnstable, kSaddle, kSaddle, kStable}, kSaddle, CriticalPlace::kOutside},
           {1.25, {kUnstable, kStable, kSaddle, kSaddle}, kCenter, CriticalPlace::kOutside},
           {5, {kUnstable, kStable, kStable, kUnstable}, kSaddle, CriticalPlace::kInterior}}) {
    SCOPED_TRACE(a);
    const CriticalPoints found = OfToy(a);
    EXPECT_TRUE(found.complete);
    ASSERT_EQ(found.points.size(), a == 0 ? 4 : 5);
    for (int i = 0; i < 4; ++i) {
      EXPECT_EQ(CriticalAt(found, {i < 2 ? 1.0 : -1.0, i % 2 == 0 ? 1.0 : -1.0}).type, vertices[i]);
    }
    if (a == 0) continue;
    const CriticalPoint point = CriticalAt(found, {-2 / a, -1 / a});
    EXPECT_EQ(point.type, fifth);
    EXPECT_EQ(point.place, place);
    EXPECT_NEAR(point.value, -2 / a, 1e-12);
    const std::complex<double> square = (a * a - 4) * (a * a - 1) / (a * a);
    EXPECT_NEAR(std::abs(point.eigenvalues[1] - std::sqrt(square)), 0, 1e-10);
  }
}

TEST(CriticalPointsTest, AreDegenerateAtABifurcation) {
  const CriticalPoints found = OfToy(2);
  EXPECT_EQ(CriticalAt(found, {-1, 1}).type, kDegenerate);
  EXPECT_EQ(CriticalAt(found, {-1, -0.5}).type, kDegenerate);
  EXPECT_EQ(CriticalAt(found, {-1, -0.5}).place, CriticalPlace::kFace);
}

TEST(CriticalPointsTest, ABetterFamilyLeavesOneStableVertexAndNothingInside) {
  EXPECT_EQ(std::ranges::count(OfToy(3).points, kStable, &CriticalPoint::type), 2);
  for (const ExponentialFamily& family : {FamilyOf(2, {{1}, {0, 1}}), FamilyUpTo(2, 2)}) {
    const CriticalPoints found = OfToy(3, family);
    EXPECT_TRUE(found.complete);
    EXPECT_EQ(std::ranges::count(found.points, kStable, &CriticalPoint::type), 1);
    EXPECT_EQ(found.points[0].type, kStable);
    EXPECT_DOUBLE_EQ(found.points[0].value, -4);
    EXPECT_EQ(std::ranges::count(found.points, CriticalPlace::kInterior, &CriticalPoint::place), 0);
  }
}

TEST(CriticalPointsTest, StableVerticesOfTheIndependenceModelAreTheLocalMinima) {
  Random random(1);
  const std::vector<double> values = Unwrap(Tabulate(RandomPolynomial(4, 30, 1, 4, random), 4));
  const CriticalPoints found = Unwrap(FindCriticalPoints(FamilyUpTo(4, 1), values));
  EXPECT_FALSE(found.complete);
  for (uint32_t state = 0; state < 16; ++state) {
    bool minimum = true;
    for (int spin = 0; spin < 4; ++spin) minimum &= values[state] < values[state ^ 1U << spin];
    const SpinVector spins = SpinsOfState(state, 4);
    EXPECT_EQ(CriticalAt(found, {spins.begin(), spins.end()}).type == kStable, minimum);
  }
}

TEST(CriticalPointsTest, FindsBothRootsOfACubic) {
  // The gradient of x y z - (x + y + z) / 4 vanishes at +-(1/2, 1/2, 1/2).
  const Polynomial cubic = {{{0}, -0.25}, {{1}, -0.25}, {{2}, -0.25}, {{0, 1, 2}, 1}};
  const CriticalPoints found =
      Unwrap(FindCriticalPoints(FamilyUpTo(3, 1), Unwrap(Tabulate(cubic, 3))));
  EXPECT_EQ(CriticalAt(found, {0.5, 0.5, 0.5}).type, kSaddle);
  EXPECT_EQ(CriticalAt(found, {-0.5, -0.5, -0.5}).type, kSaddle);
  EXPECT_EQ(CriticalAt(found, {1, 0.25, 0.25}).place, CriticalPlace::kFace);
}

TEST(CriticalPointsTest, FindsASaddleInsideAFamilyWithInteractions) {
  // Each statistic of a saturated pair is coupled to one independent spin.
  const ExponentialFamily family = FamilyOf(5, {{0}, {1}, {0, 1}, {2}, {3}, {4}});
  const Polynomial polynomial = {{{0}, 0.2}, {{2}, 0.3}, {{0, 2}, 1}, {{1, 3}, 2}, {{0, 1, 4}, 3}};
  const CriticalPoints found = Unwrap(FindCriticalPoints(family, Unwrap(Tabulate(polynomial, 5))));
  EXPECT_FALSE(found.complete);
  const CriticalPoint saddle = CriticalAt(found, {-0.3, 0, 0, -0.2, 0, 0});
  EXPECT_EQ(saddle.type, kSaddle);
  EXPECT_EQ(saddle.place, CriticalPlace::kInterior);
  // A tetrahedron times a cube.
  EXPECT_THAT(found.points[0].eigenvalues, testing::SizeIs(3 + 3));
}

TEST(CriticalPointsTest, RefusesManySpins) {
  EXPECT_THAT(FindCriticalPoints(FamilyUpTo(6, 1), std::vector<double>(64)),
              IsError(absl::StatusCode::kInvalidArgument, "is 5"));
}

}  // namespace
}  // namespace natgrad
