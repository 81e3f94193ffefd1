#include <cmath>
#include <numbers>

#include "core/space/space.h"
#include "tests/core/driver.h"
#include "tests/core/manifold/shapes.h"

namespace natgrad {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;

absl::StatusOr<Space> CreateCurved(const Curved& curved, std::vector<double> initial = {}) {
  return Space::Create({{"x", curved, std::move(initial)}});
}

TEST(CurvedSpace, MixesWithOtherKinds) {
  const Space space = Unwrap(Space::Create({{"gain", Real{0, 1}},
                                            {"pose", Curved{kRigidMotion, 3}},
                                            {"fixed", Real{2, 2}},
                                            {"axis", Curved{kSphere, 3}, {0, 1, 0}},
                                            {"material", Choice{3}}}));
  EXPECT_EQ(space.dimension(), 1 + 6 + 2 + 1);
  EXPECT_THAT(space.flat_variables(), ElementsAre(0, 21));
  EXPECT_EQ(space.free_variables().size(), 21U);
  EXPECT_EQ(space.manifolds().at(1).offset, 18);
  EXPECT_EQ(space.VariableName(7), "pose[1,2]");
  EXPECT_EQ(space.VariableName(19), "axis[1]");
  EXPECT_EQ(space.variable(7).scale(), 1);

  Random random(1);
  Point point = space.InitialOrSample(random);
  EXPECT_TRUE(space.Contains(point));
  EXPECT_EQ(point[19], 1);
  point[1] += 1e-6;
  EXPECT_FALSE(space.Contains(point));
}

// The trace of a uniform rotation has mean 0 and variance 1.
TEST(CurvedSpace, RandomSearchDrawsUniformRotations) {
  Driver driver("random", {SpaceOf(Curved{kRotation, 3})},
                [](const Point& r) { return Outcome{r[0]}; });
  driver.Run(4000);
  double sum = 0;
  double squares = 0;
  for (const Point& r : driver.points()) {
    sum += r[0] + r[4] + r[8];
    squares += std::pow(r[0] + r[4] + r[8], 2);
  }
  EXPECT_NEAR(sum / 4000, 0, 0.06);
  EXPECT_NEAR(squares / 4000, 1, 0.1);
}

TEST(CurvedSpace, UnboundedManifoldsAreSampledAroundTheFirstGuess) {
  Random random(1);
  EXPECT_NEAR(SpaceOf(Curved{kRigidMotion, 2}, {1, 0, 500, 0, 1, 0, 0, 0, 1}).Sample(random)[2],
              500, 5);
  EXPECT_NEAR(std::log10(SpaceOf(Curved{kSpd, 1}, {1e9}).Sample(random)[0]), 9, 2);
}

TEST(CurvedSpace, ProjectsWhatWasRoundedAndKeepsWhatIsExact) {
  Random random(1);
  for (const Curved& shape : std::vector<Curved>{{kSphere, 1000},
                                                 {kTorus, 3},
                                                 {kRotation, 3},
                                                 {kRotation, 32},
                                                 {kRigidMotion, 3},
                                                 {kSpd, 4},
                                                 {kFixedRank, 8, 6, 2},
                                                 {kStiefel, 8, 3},
                                                 {kGrassmann, 8, 3}}) {
    const Space space = SpaceOf(shape);
    const Point exact = space.Sample(random);
    EXPECT_EQ(Unwrap(space.Admit(0, exact)), exact);
    Point typed = exact;
    for (double& number : typed) number = std::round(1000 * number) / 1000;
    const Point admitted = Unwrap(space.Admit(0, typed));
    EXPECT_TRUE(space.Contains(admitted));
    EXPECT_THAT(admitted, Pointwise(DoubleNear(2e-3), exact));
    EXPECT_EQ(SpaceOf(shape, typed).InitialOrSample(random), admitted);
  }
  EXPECT_THAT(Unwrap(SpaceOf(Curved{kTorus, 2}).Admit(0, Point{1, 4})),
              ElementsAre(1, 4 - 2 * std::numbers::pi));
}

TEST(CurvedSpace, RefusesWhatIsFarOffWithItsDistance) {
  const auto is_refused = [](const char* cause) {
    return IsFieldError("parameters[0].initial", cause);
  };
  EXPECT_THAT(CreateCurved({kSphere, 2}, {3, 4}),
              is_refused("distance of 4 from the nearest unit"));
  EXPECT_THAT(CreateCurved({kRotation, 2}, {1, 0, 0, -1}), is_refused("distance of 2 "));
  EXPECT_THAT(CreateCurved({kRigidMotion, 2}, {2, 0, 1e6, 0, 1, 0, 0, 0, 1}),
              is_refused("distance of 1 "));
  EXPECT_THAT(CreateCurved({kSpd, 2}, {1e-6, 2e-6, 2e-6, 1e-6}), is_refused("distance of 1e-06 "));
  EXPECT_THAT(CreateCurved({kSpd, 2}, {0}), is_refused("positive definite"));
  EXPECT_THAT(CreateCurved({kFixedRank, 2, 2, 1}, {3, 0, 0, 2}), is_refused("distance of 2 "));
  EXPECT_THAT(CreateCurved({kSphere, 3}, {1, 0}), is_refused("needs 3"));
  EXPECT_THAT(SpaceOf(Curved{kSphere, 2}).Admit(0, Point{1, std::nan("")}),
              IsError(absl::StatusCode::kInvalidArgument, "element 1"));
}

TEST(CurvedSpace, ChecksSizes) {
  const std::vector<std::pair<Curved, std::string>> cases = {
      {{kSphere, 1}, "sphere.size"},
      {{kSphere, 1001}, "sphere.size"},
      {{kTorus, 0}, "torus.size"},
      {{kRotation, 1}, "rotation.size"},
      {{kRigidMotion, 33}, "rigid_motion.size"},
      {{kSpd, -1}, "spd.size"},
      {{kFixedRank, 3, 2, 3}, "fixed_rank.rank"},
      {{kFixedRank, 64, 64, 9}, "fixed_rank.rank"},
      {{kFixedRank, 100, 100, 1}, "fixed_rank.columns"},
      {{kStiefel, INT32_MAX, INT32_MAX}, "stiefel.rows"},
      {{kStiefel, 2, 3}, "stiefel.columns"},
      {{kGrassmann, 3, 3}, "grassmann.columns"}};
  for (const auto& [shape, field] : cases) {
    EXPECT_THAT(CreateCurved(shape), IsFieldError("parameters[0]." + field, ""));
  }
  std::vector<Parameter> many;
  for (const char* name : {"a", "b", "c", "d", "e", "f"})
    many.push_back({name, Curved{kSphere, 1000}});
  EXPECT_THAT(Space::Create(many), IsFieldError("parameters", "tangent frames"));
}

}  // namespace
}  // namespace natgrad
