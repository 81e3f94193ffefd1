#include <cmath>
#include <set>

#include "core/registry.h"
#include "core/swarm/particle_space.h"
#include "tests/core/conformance.h"
#include "tests/core/manifold/shapes.h"

namespace natgrad {
namespace {

TEST(Pso, AParticleWithoutPullsFollowsAGreatCircle) {
  const ParticleSpace flight(SpaceOf(Curved{kSphere, 3}));
  const Ambient start = Numbers({1, 0, 0});
  Motion motion{.position = start, .velocity = Numbers({0, 0.5, 0})};
  Random random(1);
  for (int step = 0; step < 10; ++step) {
    flight.Move({.inertia = 1, .own_pull = 0, .swarm_pull = 0}, start, start, random, motion);
  }
  EXPECT_LT(Gap(motion.position, Numbers({std::cos(5), std::sin(5), 0})), 1e-14);
  EXPECT_LT(Gap(motion.velocity, Numbers({-std::sin(5) / 2, std::cos(5) / 2, 0})), 1e-14);
}

TEST(Pso, FindsAPointOfEachManifold) {
  for (const Curved& shape : std::vector<Curved>{{kSphere, 5},
                                                 {kTorus, 4},
                                                 {kRotation, 3},
                                                 {kRigidMotion, 3},
                                                 {kSpd, 3},
                                                 {kFixedRank, 4, 3, 2},
                                                 {kStiefel, 4, 2},
                                                 {kGrassmann, 5, 2}}) {
    const Space space = SpaceOf(shape);
    const Ambient target = Ambient::Map(Target(space).data(), space.size());
    Driver driver("pso", {space}, [&](const Point& x) {
      return Outcome{
          space.manifolds()[0].manifold->Distance(Ambient::Map(x.data(), space.size()), target)};
    });
    driver.Run(4000, 3);
    EXPECT_LT(driver.best().value, 1e-3) << static_cast<int>(shape.kind);
  }
}

TEST(Pso, SolvesAProductWithEveryOtherKind) {
  const Space space = Unwrap(Space::Create({{"pose", Curved{kRigidMotion, 3}},
                                            {"gain", Real{1e-3, 1e3, true}},
                                            {"offset", Vector{2, {-1}, {1}}},
                                            {"turns", Integer{1, 20}},
                                            {"taps", Bits{2}},
                                            {"material", Choice{6}}}));
  for (const uint64_t seed : {1, 2, 3}) {
    Driver driver("pso", {space, seed}, Bowl(space));
    driver.Run(8000, 4);
    EXPECT_LT(driver.best().value, 1e-8);
  }
}

TEST(Pso, ReachesAnOptimumFarFromItsSamples) {
  Driver driver("pso", {SpaceOf(Vector{3})},
                [](const Point& x) { return Outcome{std::hypot(x[0] - 300, x[1] + 100, x[2])}; });
  driver.Run(4000);
  EXPECT_LT(driver.best().value, 1e-3);
}

TEST(Pso, GrowsAndShrinksWithTheWorkers) {
  const Space space = SpaceOf(Curved{kSphere, 6});
  Driver driver("pso", {.space = space, .options = {{"population", {10.0}}}}, Bowl(space));
  driver.Run(600, 100);
  EXPECT_EQ(driver.optimizer().Describe().population, 100);
  EXPECT_EQ(std::set(driver.points().begin(), driver.points().end()).size(), 600U);
  driver.Run(900);
  EXPECT_EQ(driver.optimizer().Describe().population, 10);
}

TEST(Pso, RestartsUnlessToldNotTo) {
  const Space space = SpaceOf(Curved{kRotation, 3});
  Driver once("pso", {.space = space, .options = {{"restarts", {0.0}}}}, Bowl(space));
  once.Run(8000);
  EXPECT_TRUE(once.optimizer().Converged());
  Driver again("pso", {space}, Bowl(space));
  again.Run(8000);
  EXPECT_GT(again.optimizer().Describe().restarts, 0);
}

TEST(Pso, RefusesBadOptionsAndBooleanSpaces) {
  EXPECT_THAT(MakeOptimizer("pso", {SpaceOf(Bits{8})}), IsFieldError("algorithm", "two values"));
  for (const std::string name : {"inertia", "own_pull", "swarm_pull", "population"}) {
    EXPECT_THAT(MakeOptimizer("pso", {.space = SpaceOf(Vector{2}), .options = {{name, {-1.0}}}}),
                IsFieldError("options." + name, ""));
  }
}

}  // namespace
}  // namespace natgrad
