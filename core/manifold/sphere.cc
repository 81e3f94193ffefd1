// Unit vectors.

#include <cmath>

#include "core/linear/decompositions.h"
#include "core/linear/kernels.h"
#include "core/manifold/kinds.h"
#include "core/manifold/matrices.h"
#include "core/manifold/matrix_manifold.h"

namespace natgrad {
namespace {

// The unit vectors. Geodesics are great circles: Exp(x, v) = cos|v| x + sin|v| v / |v|.
class SphereManifold final : public MatrixManifold {
 public:
  explicit SphereManifold(int size) : MatrixManifold(size, 1, size - 1) {}

  Matrix Frame(const Ambient& point) const override { return OrthogonalComplement(point); }

  // Parallel transport: only a vector's component along the great circle rotates.
  Matrix Transport(const Ambient& from, const Ambient& to, const Matrix& tangents) const override {
    const Ambient step = Log(from, to);
    const double angle = step.norm();
    if (angle == 0) return tangents;
    const Ambient heading = step / angle;
    const Ambient change = (std::cos(angle) - 1) * heading - std::sin(angle) * from;
    return tangents + OuterProduct(change, TransposedProduct(tangents, heading));
  }

 private:
  bool IsPoint(const Matrix& matrix) const override {
    return std::abs(matrix.norm() - 1) <= kRounding;
  }

  Matrix NearestPoint(const Matrix& matrix) const override {
    const double largest = matrix.cwiseAbs().maxCoeff();
    if (largest == 0) return Origin();
    return Matrix(matrix / largest).normalized();
  }

  Matrix TangentPart(const Matrix& point, const Matrix& matrix) const override {
    return matrix - point.col(0).dot(matrix.col(0)) * point;
  }

  Matrix FollowTangent(const Matrix& point, const Matrix& tangent) const override {
    const double angle = tangent.norm();
    if (angle == 0) return point;
    return NearestPoint(std::cos(angle) * point + std::sin(angle) / angle * tangent);
  }

  Matrix StepBetween(const Matrix& from, const Matrix& to) const override {
    const double cosine = from.col(0).dot(to.col(0));
    // Subtracting the nearer of `from` and its antipode first avoids cancellation where the sine is
    // small.
    const Matrix across = TangentPart(from, to - std::copysign(1.0, cosine) * from);
    const double sine = across.norm();
    // At the antipode, up to rounding, every direction is equally short, so a fixed one is taken.
    constexpr double kAntipodeSine = 1e-15;
    if (cosine < 0 && sine < kAntipodeSine) return std::numbers::pi * Frame(from).col(0);
    return across * (sine > 0 ? std::atan2(sine, cosine) / sine : 1);
  }
};

}  // namespace

std::shared_ptr<const Manifold> MakeSphere(int size) {
  return std::make_shared<SphereManifold>(size);
}

}  // namespace natgrad
