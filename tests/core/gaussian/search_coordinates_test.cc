#include "core/space/search_coordinates.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

#include "core/support/random.h"
#include "tests/support/status_matchers.h"

namespace natgrad {
namespace {

using Eigen::VectorXd;
using ::testing::DoubleNear;
using ::testing::Pointwise;

Space AwkwardSpace() {
  return Unwrap(Space::Create({
      {"plain", Real{-1, 3}},
      {"log", Real{1e-300, 1e300, true}},
      {"huge", Real{-1e300, 1e300}},
      {"adjacent", Real{1e200, std::nextafter(1e200, 1e300), true}},
      {"subnormal", Real{0, 5e-324}},
      {"fixed", Real{7, 7}},
      {"above", Vector{.size = 1, .lower = {1e300}}},
      {"below", Vector{.size = 1, .upper = {-3}, .scale = {1e300}}},
      {"fine", Vector{.size = 1, .lower = {-1e300}, .upper = {1e300}, .scale = {1e-300}}},
      {"coarse", Vector{.size = 1, .lower = {0}, .upper = {1e-9}, .scale = {1e9}}},
      {"stepped", Real{.lower = 0.1, .upper = 2, .step = 0.1}},
      {"listed", Real{.lower = 1, .upper = 100, .log = true, .values = {1, 2.2, 47}}},
      {"wide", Integer{-kMaxInteger, kMaxInteger}},
      {"count", Integer{1, 1000, true}},
      {"choice", Choice{4}},
      {"spins", Spins{2}},
  }));
}

TEST(SearchCoordinatesTest, StartsAtTheGuessOrTheMiddleWithUnitDeviations) {
  const SearchCoordinates coordinates(Unwrap(Space::Create({
      {"middle", Real{2, 10}},
      {"fixed", Integer{5, 5}},
      {"log", Real{1, 1e4, true}},
      {"guess", Real{0, 8}, {3}},
      {"free", Vector{.size = 1}},
      {"scaled", Vector{.size = 1, .scale = {50}}},
      {"positive", Vector{.size = 1, .lower = {0}}},
      {"integer", Integer{0, 40}, {10}},
  })));
  ASSERT_EQ(coordinates.dimension(), 7);
  EXPECT_THAT(coordinates.ToPoint(coordinates.start()),
              Pointwise(DoubleNear(1e-9), {6, 5, 100, 3, 0, 0, 1, 10}));
  EXPECT_THAT(coordinates.ToPoint(coordinates.start() + VectorXd::Ones(7)),
              Pointwise(DoubleNear(1e-9), {8, 5, 1000, 5, 1, 50, 2, 20}));
}

TEST(SearchCoordinatesTest, StartsAtAGuessOnABound) {
  const SearchCoordinates coordinates(Unwrap(Space::Create({{"x", Real{2, 10}, {10}}})));
  EXPECT_EQ(coordinates.ToPoint(coordinates.start()), (Point{10}));
}

TEST(SearchCoordinatesTest, EveryPositionGivesAPointOfTheSpace) {
  const Space space = AwkwardSpace();
  const SearchCoordinates coordinates(space);
  Random random(1);
  VectorXd position(coordinates.dimension());
  for (const double spread : {1e-300, 1.0, 5.0, 1e3, 1e20, 1e110}) {
    for (int i = 0; i < 100; ++i) {
      for (double& coordinate : position) coordinate = spread * random.Normal();
      const Point point = coordinates.ToPoint(position);
      ASSERT_TRUE(space.Contains(point)) << ::testing::PrintToString(point);
      ASSERT_TRUE(coordinates.ToPosition(point, position).allFinite());
    }
  }
}

TEST(SearchCoordinatesTest, ToPositionUndoesToPointInEveryMirrorImage) {
  const SearchCoordinates coordinates(Unwrap(Space::Create({
      {"both", Real{-1, 3}},
      {"log", Real{1e-3, 1e3, true}},
      {"lower", Vector{.size = 1, .lower = {5}}},
      {"upper", Vector{.size = 1, .upper = {5}}},
  })));
  for (int i = -200; i <= 200; ++i) {
    const VectorXd position = VectorXd::Constant(4, 0.1013 * i);
    const VectorXd found = coordinates.ToPosition(coordinates.ToPoint(position), position);
    ASSERT_LT((found - position).norm(), 1e-9) << i;
  }
}

TEST(SearchCoordinatesTest, ToPointUndoesToPositionForDiscreteVariables) {
  const Space space = Unwrap(Space::Create({{"count", Integer{1, 1000, true}},
                                            {"stepped", Real{.lower = 0, .upper = 1, .step = 0.1}},
                                            {"ordinal", Ordinal{7}},
                                            {"bits", Bits{3}}}));
  const SearchCoordinates coordinates(space);
  Random random(1);
  VectorXd position = coordinates.start();
  for (int i = 0; i < 200; ++i) {
    const Point point = space.Sample(random);
    position = coordinates.ToPosition(point, position);
    ASSERT_EQ(coordinates.ToPoint(position), point);
  }
}

TEST(SearchCoordinatesTest, AConfinedDistributionStillVariesEachDiscreteVariable) {
  const Space space = Unwrap(Space::Create({{"inner", Integer{0, 100}},
                                            {"log", Integer{1, 1000, true}},
                                            {"bit", Bits{1}},
                                            {"spin", Spins{1}}}));
  const SearchCoordinates coordinates(space);
  VectorXd mean{{0, -50, 50, -50}};
  VectorXd deviations = VectorXd::Constant(4, 1e-9);
  const Point center = coordinates.ToPoint(mean);
  coordinates.Confine(mean, deviations);
  ASSERT_EQ(coordinates.ToPoint(mean), center);

  Random random(1);
  std::vector<double> shares(4);
  for (int i = 0; i < 5000; ++i) {
    VectorXd position = mean;
    for (int k = 0; k < 4; ++k) position[k] += deviations[k] * random.Normal();
    const Point point = coordinates.ToPoint(position);
    for (int k = 0; k < 4; ++k) shares[k] += (point[k] != center[k]) / 5000.0;
  }
  // 0.25 / 4 variables; a level at an end has a neighbour on one side only.
  EXPECT_THAT(shares, Pointwise(DoubleNear(0.01), {0.0625, 0.031, 0.031, 0.031}));
}

}  // namespace
}  // namespace natgrad
