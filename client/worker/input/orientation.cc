#include "client/worker/input/orientation.h"

#include <algorithm>
#include <cmath>

namespace natgrad::worker {
namespace {

// A smaller number is taken for the rounding error of a zero, and must not decide a sign or a
// branch. The value is about 18 times a double's epsilon.
constexpr double kRoundedZero = 4e-15;

double Cleaned(double number) { return std::abs(number) < kRoundedZero ? 0 : number; }

double Angle(double sine, double cosine) { return std::atan2(Cleaned(sine), Cleaned(cosine)); }

}  // namespace

std::array<double, 4> Quaternion(const RotationMatrix& r) {
  const double wx = r[2][1] - r[1][2];
  const double wy = r[0][2] - r[2][0];
  const double wz = r[1][0] - r[0][1];
  const double xy = r[0][1] + r[1][0];
  const double xz = r[0][2] + r[2][0];
  const double yz = r[1][2] + r[2][1];
  // This matrix is 4 q q^T. Every row is a multiple of q, and the longest row loses no digits, even
  // at a half-turn.
  const std::array<std::array<double, 4>, 4> products = {
      {{1 + r[0][0] + r[1][1] + r[2][2], wx, wy, wz},
       {wx, 1 + r[0][0] - r[1][1] - r[2][2], xy, xz},
       {wy, xy, 1 - r[0][0] + r[1][1] - r[2][2], yz},
       {wz, xz, yz, 1 - r[0][0] - r[1][1] + r[2][2]}}};
  const auto length = [](const std::array<double, 4>& row) {
    return std::sqrt(row[0] * row[0] + row[1] * row[1] + row[2] * row[2] + row[3] * row[3]);
  };
  std::array<double, 4> quaternion = std::ranges::max(products, {}, length);
  const double norm = length(quaternion);
  double sign = 0;
  for (double& number : quaternion) {
    number = Cleaned(number / norm);
    if (number == 0) continue;
    if (sign == 0) sign = std::copysign(1, number);
    number *= sign;
  }
  return quaternion;
}

std::array<double, 3> EulerAngles(const RotationMatrix& r) {
  const double roll = Angle(r[2][1], r[2][2]);
  const double pitch = Angle(-r[2][0], std::hypot(r[2][1], r[2][2]));
  // Near gimbal lock the roll is ill-determined. The yaw comes from r Rx(-roll), which makes up
  // for its error.
  const double sine = std::sin(roll);
  const double cosine = std::cos(roll);
  return {roll, pitch, Angle(sine * r[0][2] - cosine * r[0][1], cosine * r[1][1] - sine * r[1][2])};
}

}  // namespace natgrad::worker
