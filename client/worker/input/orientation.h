// Converts a 3-D rotation matrix to a quaternion or to Euler angles. The matrix rotates column
// vectors in right-handed axes.
#pragma once

#include <array>

namespace natgrad::worker {

using RotationMatrix = std::array<std::array<double, 3>, 3>;

// Hamilton's (w, x, y, z), with the sign that makes its first nonzero number positive.
std::array<double, 4> Quaternion(const RotationMatrix& r);

// (roll, pitch, yaw) in radians, such that r = Rz(yaw) Ry(pitch) Rx(roll). Pitch lies in
// [-pi/2, pi/2] and the others in (-pi, pi]. At either end of the pitch, roll is 0.
std::array<double, 3> EulerAngles(const RotationMatrix& r);

}  // namespace natgrad::worker
