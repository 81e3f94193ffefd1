// The identities that every manifold obeys, at random points and along random tangent vectors.
#include <rapidcheck.h>

#include <array>
#include <cmath>
#include <functional>

#include "absl/strings/str_cat.h"
#include "core/linear/kernels.h"
#include "core/manifold/tangent_frame.h"
#include "tests/core/manifold/shapes.h"

namespace natgrad {
namespace {

constexpr Curved kShapes[] = {
    {kSphere, 2},
    {kSphere, 3},
    {kSphere, 12},
    {kTorus, 1},
    {kTorus, 5},
    {kRotation, 2},
    {kRotation, 3},
    {kRotation, 4},
    {kRotation, 7},
    {kRigidMotion, 2},
    {kRigidMotion, 3},
    {kRigidMotion, 4},
    {kSpd, 1},
    {kSpd, 2},
    {kSpd, 5},
    {kFixedRank, 1, 3, 1},
    {kFixedRank, 3, 3, 3},
    {kFixedRank, 3, 5, 1},
    {kFixedRank, 6, 4, 2},
    {kStiefel, 4, 1},
    {kStiefel, 3, 2},
    {kStiefel, 3, 3},
    {kStiefel, 7, 4},
    {kGrassmann, 2, 1},
    {kGrassmann, 5, 4},
    {kGrassmann, 7, 3},
};

class Identities : public testing::TestWithParam<Curved> {
 protected:
  // Checks a property on many seeds, each with a new `point` and a new `other`.
  void ForAll(const std::function<void()>& property) {
    EXPECT_TRUE(rc::check([&] {
      random = Random(*rc::gen::noShrink(rc::gen::resize(100, rc::gen::arbitrary<uint64_t>())));
      point = manifold.Sample(random);
      other = manifold.Sample(random);
      property();
    }));
  }

  Ambient Noise(int size) {
    Ambient numbers(size);
    for (int i = 0; i < size; ++i) numbers[i] = random.Normal();
    return numbers;
  }

  Ambient Tangent(double length) {
    return Product(manifold.Frame(point),
                   Ambient(length * Noise(manifold.dimension()).normalized()));
  }

  Eigen::MatrixXd Gram(const Ambient& at, const Eigen::MatrixXd& tangents) const {
    return TransposedProduct(tangents, manifold.Covectors(at, tangents));
  }

  bool IsTangent(const Ambient& at, const Ambient& vector) const {
    return Gap(manifold.Project(at, vector), vector) < 1e-10;
  }

  static bool TransportsByProjection() {
    return GetParam().kind == kStiefel || GetParam().kind == kFixedRank;
  }

  Eigen::MatrixXd Identity() const {
    return Eigen::MatrixXd::Identity(manifold.dimension(), manifold.dimension());
  }

  const std::shared_ptr<const Manifold> shared = ManifoldOf(GetParam());
  const Manifold& manifold = *shared;
  Random random{0};
  Ambient point;
  Ambient other;
};

TEST_P(Identities, PointsStayOnTheManifoldAfterStepsOfAnyLength) {
  EXPECT_TRUE(manifold.Contains(manifold.Origin()));
  ForAll([&] {
    RC_ASSERT(manifold.Contains(point));
    for (const double length : {1e-300, 1e-9, 1.0, 40.0, 1e9, 1e200}) {
      point = manifold.Exp(point, Tangent(length));
      RC_ASSERT(manifold.Contains(point));
      RC_ASSERT(manifold.Log(point, other).allFinite());
      RC_ASSERT(manifold.Log(other, point).allFinite());
    }
  });
}

TEST_P(Identities, StayingPutChangesNoBit) {
  ForAll([&] {
    RC_ASSERT(Gap(manifold.Exp(point, Ambient::Zero(manifold.size())), point) == 0);
    RC_ASSERT(manifold.Log(point, point).isZero(0));
    RC_ASSERT(manifold.Distance(point, point) == 0);
  });
}

TEST_P(Identities, LogUndoesExp) {
  ForAll([&] {
    for (const double length : {1e-9, 1e-3, 1.4}) {
      const Ambient tangent = Tangent(length);
      RC_ASSERT(Gap(manifold.Log(point, manifold.Exp(point, tangent)), tangent) <
                1e-11 + 1e-8 * length);
    }
  });
}

TEST_P(Identities, ExpUndoesLogBetweenFarPoints) {
  const Curved& shape = GetParam();
  const bool all_reachable =
      shape.kind != kFixedRank && !(shape.kind == kStiefel && shape.rows == shape.columns);
  ForAll([&] {
    RC_ASSERT(IsTangent(point, manifold.Log(point, other)));
    if (!all_reachable) other = manifold.Exp(point, Tangent(3));
    RC_ASSERT(manifold.Distance(manifold.Exp(point, manifold.Log(point, other)), other) < 1e-8);
  });
}

TEST_P(Identities, ExpLeavesAlongItsTangent) {
  ForAll([&] {
    const Ambient step = Tangent(1e-7);
    RC_ASSERT(Gap(manifold.Exp(point, step) - point, step) < 1e-11);
  });
}

TEST_P(Identities, DistanceIsSymmetricAndMeasuresSteps) {
  ForAll([&] {
    RC_ASSERT(std::abs(manifold.Distance(point, other) - manifold.Distance(other, point)) < 1e-9);
    const double length = GetParam().kind == kFixedRank ? 1e-6 : 1.4;
    RC_ASSERT(std::abs(manifold.Distance(point, manifold.Exp(point, Tangent(length))) - length) <
              1e-10);
  });
}

TEST_P(Identities, ProjectionIsOrthogonalOntoTheFrame) {
  ForAll([&] {
    const Eigen::MatrixXd frame = manifold.Frame(point);
    RC_ASSERT(Gap(Gram(point, frame), Identity()) < 1e-10);
    const Ambient numbers = Noise(manifold.size());
    const Ambient along = TransposedProduct(frame, manifold.Covectors(point, numbers));
    RC_ASSERT(Gap(Product(frame, along), manifold.Project(point, numbers)) < 1e-9);
  });
}

TEST_P(Identities, TransportLandsInTheTangentSpaceAndKeepsLengths) {
  ForAll([&] {
    const Ambient tangent = Tangent(1);
    RC_ASSERT(Gap(manifold.Transport(point, point, tangent), tangent) < 1e-10);
    const Ambient carried = manifold.Transport(point, other, tangent);
    RC_ASSERT(IsTangent(other, carried));
    RC_ASSERT(manifold.Inner(other, carried, carried) < 1 + 1e-9);
    if (TransportsByProjection()) return;
    RC_ASSERT(Gap(Gram(other, manifold.Transport(point, other, manifold.Frame(point))),
                  Identity()) < 1e-9);
    RC_ASSERT(Gap(manifold.Transport(point, other, manifold.Log(point, other)),
                  -manifold.Log(other, point)) < 1e-9);
  });
}

TEST_P(Identities, NearestIsIdempotentAndBeatsOtherPoints) {
  EXPECT_TRUE(manifold.Contains(manifold.Nearest(Ambient::Zero(manifold.size()))));
  ForAll([&] {
    for (const double size : {1e-310, 1.0, 1e307}) {
      const Ambient nearest = manifold.Nearest(size * Noise(manifold.size()));
      RC_ASSERT(manifold.Contains(nearest));
      RC_ASSERT(Gap(manifold.Nearest(nearest), nearest) == 0);
    }
    if (GetParam().kind == kTorus) return;  // Wrapping changes the numbers, but not the point.
    const Ambient near = point + 0.01 * Noise(manifold.size());
    RC_ASSERT((manifold.Nearest(near) - near).norm() <= (point - near).norm() + 1e-12);
  });
}

TEST_P(Identities, ContainsRefusesWhatIsNoPoint) {
  Ambient numbers = manifold.Origin();
  numbers[0] = std::nan("");
  EXPECT_FALSE(manifold.Contains(numbers));
  EXPECT_FALSE(manifold.Contains(Ambient::Ones(manifold.size() + 1)));
  if (manifold.dimension() == manifold.size()) return;
  ForAll([&] { RC_ASSERT(!manifold.Contains(point + 1e-6 * Noise(manifold.size()))); });
}

TEST_P(Identities, AMovedFrameIsOrthonormalAndGivesCoordinates) {
  ForAll([&] {
    TangentFrame frame(shared, point);
    frame.MoveTo(other);
    const Ambient coordinates = Noise(manifold.dimension()).normalized();
    RC_ASSERT(Gap(frame.CoordinatesOf(frame.PointAt(coordinates)), coordinates) < 1e-8);
    RC_ASSERT(std::abs(manifold.Distance(other, frame.PointAt(1e-6 * coordinates)) - 1e-6) < 1e-10);
  });
}

TEST_P(Identities, AFrameHardlyTurnsInAShortMove) {
  ForAll([&] {
    TangentFrame frame(shared, point);
    frame.MoveTo(other);
    const Ambient step = 1e-5 * Noise(manifold.dimension()).normalized();
    frame.MoveTo(frame.PointAt(step));
    RC_ASSERT(Gap(frame.CoordinatesOf(other), -step) < 1e-8);
  });
}

TEST_P(Identities, SlopesMatchFiniteDifferences) {
  ForAll([&] {
    TangentFrame frame(shared, other);
    frame.MoveTo(point);
    const Ambient weights = Noise(manifold.size());
    const auto cost = [&](const Ambient& x) { return std::sin(weights.dot(x)); };
    const Ambient slopes = frame.Slopes(std::cos(weights.dot(point)) * weights);
    const Ambient step = 1e-7 * Noise(manifold.dimension()).normalized();
    const double rise = cost(frame.PointAt(step)) - cost(frame.PointAt(-step));
    RC_ASSERT(std::abs(rise / 2 - slopes.dot(step)) < 1e-12);
  });
}

std::string ShapeName(const testing::TestParamInfo<Curved>& info) {
  constexpr std::array kNames = {"Sphere", "Torus",     "Rotation", "RigidMotion",
                                 "Spd",    "FixedRank", "Stiefel",  "Grassmann"};
  std::string name = kNames.at(static_cast<int>(info.param.kind));
  for (const int size : {info.param.rows, info.param.columns, info.param.rank}) {
    if (size > 0) absl::StrAppend(&name, "_", size);
  }
  return name;
}

INSTANTIATE_TEST_SUITE_P(Manifolds, Identities, testing::ValuesIn(kShapes), ShapeName);

}  // namespace
}  // namespace natgrad
