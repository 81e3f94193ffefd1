#include "client/worker/input/orientation.h"

#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

namespace natgrad::worker {
namespace {

constexpr double kPi = std::numbers::pi;

RotationMatrix FromEuler(double roll, double pitch, double yaw) {
  const auto turned = [](RotationMatrix matrix, int from, int to, double angle) {
    for (int column = 0; column < 3; ++column) {
      const double a = matrix[from][column];
      const double b = matrix[to][column];
      matrix[from][column] = std::cos(angle) * a - std::sin(angle) * b;
      matrix[to][column] = std::sin(angle) * a + std::cos(angle) * b;
    }
    return matrix;
  };
  const RotationMatrix identity = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  return turned(turned(turned(identity, 1, 2, roll), 2, 0, pitch), 0, 1, yaw);
}

RotationMatrix FromQuaternion(const std::array<double, 4>& quaternion) {
  const auto [w, x, y, z] = quaternion;
  return {{{1 - 2 * (y * y + z * z), 2 * (x * y - w * z), 2 * (x * z + w * y)},
           {2 * (x * y + w * z), 1 - 2 * (x * x + z * z), 2 * (y * z - w * x)},
           {2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)}}};
}

auto AreNear(const std::vector<double>& numbers) {
  return testing::Pointwise(testing::DoubleNear(2e-14), numbers);
}

TEST(Orientation, QuarterTurnAboutZTakesXToY) {
  const RotationMatrix turn = {{{0, -1, 0}, {1, 0, 0}, {0, 0, 1}}};
  EXPECT_THAT(Quaternion(turn), AreNear({std::sqrt(0.5), 0, 0, std::sqrt(0.5)}));
  EXPECT_THAT(EulerAngles(turn), AreNear({0, 0, kPi / 2}));
}

TEST(Orientation, HalfTurnsHaveOneSignWhateverTheRounding) {
  const RotationMatrix diagonal = {{{-1, 0, 0}, {0, 0, -1}, {0, -1, 0}}};
  EXPECT_THAT(Quaternion(diagonal), AreNear({0, 0, std::sqrt(0.5), -std::sqrt(0.5)}));
  EXPECT_THAT(EulerAngles(diagonal), AreNear({-kPi / 2, 0, kPi}));
  for (const double half : {kPi, -kPi}) {
    EXPECT_THAT(Quaternion(FromEuler(half, 0, 0)), AreNear({0, 1, 0, 0}));
    EXPECT_THAT(EulerAngles(FromEuler(half, 0, 0)), AreNear({kPi, 0, 0}));
    EXPECT_THAT(EulerAngles(FromEuler(0, half, 0)), AreNear({kPi, 0, kPi}));
  }
}

TEST(Orientation, GimbalLockPutsTheWholeTurnInTheYaw) {
  EXPECT_THAT(EulerAngles(FromEuler(0.25, kPi / 2, 1)), AreNear({0, kPi / 2, 0.75}));
  EXPECT_THAT(EulerAngles(FromEuler(0.25, -kPi / 2, 1)), AreNear({0, -kPi / 2, 1.25}));
}

TEST(Orientation, BothFormsGiveTheMatrixBackEvenNearGimbalLock) {
  for (const double pitch : {0.0, -1.2, 0.7, kPi / 2 - 1e-7, 1e-13 - kPi / 2, kPi / 2}) {
    for (const double roll : {-3.0, -0.4, 1.9, kPi}) {
      for (const double yaw : {-2.2, 0.0, 0.8, 3.1}) {
        // Through a quaternion, so that small entries carry rounding error as in a search.
        const RotationMatrix exact = FromEuler(roll, pitch, yaw);
        const RotationMatrix rounded = FromQuaternion(Quaternion(exact));
        const auto [x, y, z] = EulerAngles(rounded);
        for (int i = 0; i < 3; ++i) {
          const auto is_row = AreNear({exact[i].begin(), exact[i].end()});
          EXPECT_THAT(rounded[i], is_row);
          EXPECT_THAT(FromEuler(x, y, z)[i], is_row);
        }
        EXPECT_GE(Quaternion(exact)[0], 0);
      }
    }
  }
}

}  // namespace
}  // namespace natgrad::worker
