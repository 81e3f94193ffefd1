#include <gtest/gtest.h>

#include "core/space/search_coordinates.h"
#include "tests/core/portfolio/landscapes.h"
#include "tests/support/status_matchers.h"

namespace natgrad {
namespace {

using enum Curved::Kind;

// The squared distances of the manifolds' parts from those of a fixed point.
Objective DistanceToAPoint(const Space& space) {
  Random random(9);
  return [space, goal = space.Sample(random)](const Point& x) {
    Outcome outcome;
    for (const PlacedManifold& placed : space.manifolds()) {
      outcome.value +=
          std::pow(placed.manifold->Distance(PartOf(x, placed), PartOf(goal, placed)), 2);
    }
    for (const int i : space.flat_variables()) outcome.value += std::pow(x[i] - goal[i], 2);
    return outcome;
  };
}

TEST(SearchFrameTest, RollingAlongAGreatCircleKeepsItsCoordinatesStraight) {
  const Space space = SpaceOf(Curved{kSphere, 3});
  SearchCoordinates rolled(space);
  const SearchCoordinates still(space);
  const Eigen::Vector2d stride(0.3, -0.4);
  for (int steps = 1; steps <= 6; ++steps) {
    rolled.Recenter(steps * stride);
    const Point ahead = rolled.ToPoint((steps + 1) * stride);
    for (int i = 0; i < 3; ++i)
      EXPECT_NEAR(ahead[i], still.ToPoint((steps + 1) * stride)[i], 1e-12);
    EXPECT_LT((rolled.ToPosition(ahead, stride) - (steps + 1) * stride).norm(), 1e-12);
  }
}

TEST(ManifoldSearchTest, EveryManifoldIsSolvedAloneAndByAFleet) {
  for (const Curved kind : {Curved{kSphere, 5},
                            {kTorus, 3},
                            {kRotation, 3},
                            {kRigidMotion, 3},
                            {kSpd, 2},
                            {kFixedRank, 3, 2, 1},
                            {kStiefel, 4, 2},
                            {kGrassmann, 4, 2}}) {
    const Space space = SpaceOf(kind);
    const auto cost = [&](const char* algorithm, int workers) {
      return EvaluationsUntil(1e-8, {algorithm, {space}, DistanceToAPoint(space)}, 5000, workers);
    };
    SCOPED_TRACE(static_cast<int>(kind.kind));
    EXPECT_LT(cost("auto", 1), 200);
    EXPECT_LT(cost("lq-cma-es", 1), 600);
    EXPECT_LT(cost("cma-es", 1), 1500);
    EXPECT_LT(cost("cma-es", 30), 4000);
  }
}

TEST(ManifoldSearchTest, APoseMixesWithBoundedRealsAndAChoice) {
  const Space space = Unwrap(Space::Create(
      {{"pose", Curved{kRigidMotion, 3}}, {"x", Vector{3, {0}, {1}}}, {"c", Choice{4}}}));
  for (const char* algorithm : {"auto", "cma-es"}) {
    EXPECT_LT(EvaluationsUntil(1e-8, {algorithm, {space}, DistanceToAPoint(space)}, 5000), 3000);
  }
}

TEST(ManifoldSearchTest, AConstraintHoldsOnTheSphere) {
  // The highest point with x >= 0.6 has z = 0.8.
  const auto height = [](const Point& x) { return Outcome{0.8 - x[2], {0.6 - x[0]}}; };
  for (const char* algorithm : {"auto", "cma-es"}) {
    EXPECT_LT(EvaluationsUntil(1e-8, {algorithm, {SpaceOf(Curved{kSphere, 3})}, height}, 2000),
              1000);
  }
}

}  // namespace
}  // namespace natgrad
